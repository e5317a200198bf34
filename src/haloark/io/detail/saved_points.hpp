#pragma once

#include <vector>

#include "haloark/io/detail/entry.hpp"
#include "haloark/plan/detail/ownership.hpp"

// Which block of a field saves which points, for writers and readers alike.
namespace haloark::detail {

class SavedPoints {
 public:
  struct Part {
    Box3 box;      // of the record
    Index3 shift;  // from the block's own indices to those
  };

  /// Both must outlive it.
  SavedPoints(const Partition& partition, const Entry& entry)
      : entry_(entry), topology_(partition), ownership_(topology_) {}
  SavedPoints(const SavedPoints&) = delete;
  SavedPoints& operator=(const SavedPoints&) = delete;

  /// A block's own points, and the layers beyond the walls that they touch.
  std::vector<Part> of(const Block& block);

 private:
  const Entry& entry_;
  Topology topology_;
  Ownership ownership_;
};

/// The blocks that save any points of a box of the record all meet these cells.
std::vector<Box3> cells_of_owners(const Grid& grid, const Entry& entry, const Box3& box);

/// Visits the boxes of a field that has a grid, as one writer has saved them.
void for_each_saved_box(const Catalogue& catalogue, const Entry& entry, int first_writer,
                        int end_writer, const std::function<void(int writer, const Box3&)>& visit);

}  // namespace haloark::detail
