#pragma once

#include <functional>
#include <vector>

#include "support/cells.hpp"

namespace support {

/// A plain View of T for each of some boxes, set and checked by global index.
template <class T, int Dim>
class PointField {
 public:
  using Values = std::function<T(int block, const haloark::Index<Dim>& point)>;

  PointField(std::vector<haloark::Box<Dim>> boxes, const haloark::FieldOptions& options,
             const Values& values)
      : boxes_(std::move(boxes)), options_(options) {
    for (const haloark::Box<Dim>& box : boxes_) arrays_.emplace_back("points", extents_of(box));
    assign(values);
  }
  PointField(const haloark::Halo<Dim>& halo, const haloark::FieldOptions& options,
             const Values& values)
      : PointField(ghosted(halo, options.centring), options, values) {}

  operator haloark::Field() const { return haloark::Field::per_block(arrays_, options_); }

  void assign(const Values& values) const {
    for (int block = 0; block < std::ssize(boxes_); ++block)
      arrays_[block].assign(list(block, values));
  }
  std::vector<T> values(int block) const { return arrays_[block].values(); }
  bool equals(const Values& values) const {
    bool right = true;
    for (int block = 0; block < std::ssize(boxes_); ++block)
      right &= arrays_[block].values() == list(block, values);
    return right;
  }

 private:
  static std::vector<haloark::Box<Dim>> ghosted(const haloark::Halo<Dim>& halo,
                                                const haloark::Centring& centring) {
    std::vector<haloark::Box<Dim>> boxes(halo.block_count());
    for (int block = 0; auto& box : boxes) box = halo.ghosted(block++, centring);
    return boxes;
  }

  std::vector<T> list(int block, const Values& values) const {
    std::vector<T> all;
    for (const auto& point : indices_in(boxes_[block])) all.push_back(values(block, point));
    return all;
  }

  std::vector<haloark::Box<Dim>> boxes_;
  haloark::FieldOptions options_;
  std::vector<Array<T>> arrays_;
};

}  // namespace support
