#include <nlohmann/json.hpp>

#include "haloark/formats/detail/openpmd_listing.hpp"

// An Archive would need an execution space, which the command does not have.
namespace haloark {

template <class T, int Dim>
void to_json(nlohmann::json& json, const Vector<T, Dim>& vector) {
  json = std::vector(vector.begin(), vector.end());
}
template <class T, int Dim>
void from_json(const nlohmann::json& json, Vector<T, Dim>& vector) {
  for (int axis = 0; axis < Dim; ++axis) json.at(axis).get_to(vector[axis]);
}

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by their arguments.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box<3>, lo, hi)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Metadatum, numbers, texts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenPmd::Iteration, number, time, dt, time_unit_si, meshes,
                                   species)

namespace detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, number, scalar_bytes, components)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, name, kind, element, shape, species, per_rank, order,
                                   metadata, constant, former_name, former_species, is_filler,
                                   has_gaps, background)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredRanges, starts, cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredComponent, entry, path, step, ranges, boxes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListedIteration, about, file, components, ranges, passed_over)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenPmdListing, iterations, passed_over, is_compressed)
// NOLINTEND(misc-use-internal-linkage)

// Unlike JSON's text, CBOR keeps NaN and names that are not UTF-8.
void broadcast_listing(const Communicator& comm, OpenPmdListing& listing) {
  if (comm.size() == 1) return;
  std::string bytes;
  comm.run_collectively([&] {
    if (comm.rank() == 0) nlohmann::json::to_cbor(listing, bytes);
  });
  comm.broadcast(bytes, 0);
  comm.run_collectively([&] {
    if (comm.rank() != 0) nlohmann::json::from_cbor(bytes).get_to(listing);
  });
}

}  // namespace detail
}  // namespace haloark
