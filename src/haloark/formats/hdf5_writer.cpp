#include <algorithm>

#include "haloark/core/fail.hpp"
#include "haloark/formats/hdf5_handle.hpp"
#include "haloark/io/atomic_file.hpp"

namespace haloark::detail {
namespace {

using namespace hdf5;

/// Strings have a fixed length, as openPMD demands.
void write_attribute(hid_t object, const std::string& name, const Datum& datum) {
  const Handle type(H5Tcopy(datum.is_text() ? H5T_C_S1 : native_type(datum.type)));
  std::vector<std::byte> bytes = datum.bytes;
  if (datum.is_text()) {
    std::size_t size = 1;
    for (const std::string& text : datum.texts) size = std::max(size, text.size() + 1);
    checked(H5Tset_size(type, size));
    bytes.resize(size * datum.size());
    for (std::size_t i = 0; i < datum.size(); ++i) {
      std::ranges::copy(std::as_bytes(std::span(datum.texts[i])), &bytes[i * size]);
    }
  }
  const Handle space = space_of(datum.is_list ? Shape{std::int64_t(datum.size())} : Shape{});
  const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  if (!bytes.empty()) checked(H5Awrite(attribute, type, bytes.data()));
}

/// Writes all the metadata, and gives each dataset its place.
void lay_out(const std::filesystem::path& path, const Tree& tree) {
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, serial_access()));
  const Handle placed(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_alloc_time(placed, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(placed, H5D_FILL_TIME_NEVER));
  checked(H5Pset_obj_track_times(placed, false));
  const auto create = [&](const std::string& name, const Node& node) {
    if (name.empty()) return H5Gopen2(file, "/", H5P_DEFAULT);
    if (!node.shape) return H5Gcreate2(file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    return H5Dcreate2(file, name.c_str(), native_type(node.type), space_of(*node.shape),
                      H5P_DEFAULT, placed, H5P_DEFAULT);
  };
  for (const auto& [name, node] : tree.nodes()) {
    const Handle object(create(name, node));
    for (const auto& [key, datum] : node.attributes) write_attribute(object, key, datum);
  }
  file.close();
}

/// One rank makes the file's structure, and then all write its datasets collectively. HDF5 does not
/// recover from a full disk, so the room is taken beforehand.
class Hdf5Writer final : public ContainerWriter {
 public:
  Hdf5Writer(const Communicator& ranks, const std::filesystem::path& path, const Tree& tree,
             const Hints& hints)
      : ContainerWriter(ranks), path_(path), output_(ranks, path, hints) {
    constexpr std::int64_t metadata_bytes_a_node = 4096;
    std::optional<Info> info;
    ranks.together([&] {
      info.emplace(hints);
      if (ranks.rank() != 0) return;
      output_.file().reserve(tree.bytes() + metadata_bytes_a_node * std::ssize(tree.nodes()));
      guarded([&] { lay_out(output_.temporary_path(), tree); });
      output_.file().reserve(output_.file().size());
    });
    ranks.together([&] {
      guarded([&] {
        const Handle access(H5Pcreate(H5P_FILE_ACCESS));
        checked(H5Pset_fapl_mpio(access, ranks.handle(), info->handle()));
        file_ =
            Handle(H5Fopen(name_for_mpi(output_.temporary_path()).c_str(), H5F_ACC_RDWR, access));
        transfer_ = Handle(H5Pcreate(H5P_DATASET_XFER));
        checked(H5Pset_dxpl_mpio(transfer_, H5FD_MPIO_COLLECTIVE));
      });
    });
  }

  void commit() override {
    comm().together([&] { guarded([&] { file_.close(); }); });
    output_.commit();
  }

 private:
  template <class Work>
  void guarded(const Work& work) const {
    const Quiet quiet;
    if (const auto cause = failure_of(work)) fail("cannot write ", path_, ": ", *cause);
  }

  void write_round(const std::string& path, const Slab* slab, const std::byte* bytes) override {
    guarded([&] {
      const Handle dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT));
      const Handle in_file =
          slab != nullptr ? selection(dataset, *slab) : Handle(H5Dget_space(dataset));
      const Handle in_memory = space_of(slab != nullptr ? slab->count : Shape{1});
      const std::byte nothing{};
      if (slab == nullptr) {
        checked(H5Sselect_none(in_file));
        checked(H5Sselect_none(in_memory));
      }
      checked(H5Dwrite(dataset, Handle(H5Dget_type(dataset)), in_memory, in_file, transfer_,
                       slab != nullptr ? bytes : &nothing));
    });
    output_.file().start_sync();
  }

  std::filesystem::path path_;
  AtomicFile output_;
  Handle file_;
  Handle transfer_;
};

}  // namespace

std::unique_ptr<ContainerWriter> create_hdf5(const Communicator& comm,
                                             const std::filesystem::path& path, const Tree& tree,
                                             const Hints& hints) {
  return std::make_unique<Hdf5Writer>(comm, path, tree, hints);
}

}  // namespace haloark::detail
