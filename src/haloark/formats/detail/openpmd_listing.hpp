#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/detail/openpmd_patches.hpp"
#include "haloark/formats/openpmd.hpp"

// What openPMD files hold, as real programs write them and not only as they should.
namespace haloark::detail {

/// One component of a record, and where it is.
struct StoredComponent {
  Entry entry;
  std::string path;
  int step = 0;
  int ranges = -1;            // among its iteration's, if it has any
  std::vector<Box3> boxes{};  // if it has gaps
};

struct ListedIteration {
  OpenPmd::Iteration about;
  std::string file;
  std::vector<StoredComponent> components{};
  std::vector<StoredRanges> ranges{};
  std::set<std::string> passed_over{};
};

struct OpenPmdListing {
  std::vector<ListedIteration> iterations;
  std::set<std::string> passed_over;  // groups of iterations
  bool is_compressed = false;
};

/// Lists the meshes and species of the iteration at `path`, which the tree has whole, as it has the
/// root's attributes.
ListedIteration list_iteration(ContainerReader& container, const Tree& tree, std::int64_t number,
                               const std::string& path);
/// Adds the meshes of one of BeamPhysics's external fields.
void list_external_field(ContainerReader& container, const Tree& tree, const std::string& path,
                         ListedIteration& iteration);

/// Adds a file's iterations, or `only` one. In HDF5 it then looks at no other.
void list_file(ContainerReader& container, std::optional<std::int64_t> only,
               OpenPmdListing& listing);

/// Collective. Gives every rank the listing of rank 0.
void broadcast_listing(const Communicator& comm, OpenPmdListing& listing);

}  // namespace haloark::detail
