#include "haloark/particles/detail/image_shifts.hpp"

#include "haloark/particles/detail/coordinates.hpp"
#include "haloark/particles/detail/neighbourhood.hpp"

namespace haloark::detail {
namespace {

struct ImageOffset {
  double as_double;
  float as_float;
};

std::int64_t offset_number(int axis, std::int64_t periods) {
  return 3 * (periods + max_cutoff_periods) + axis;
}

}  // namespace

void ImageShifts::set_periods(const Executor& executor, const Geometry& geometry) {
  std::vector<ImageOffset> offsets(offset_number(0, max_cutoff_periods + 1));
  for (int axis = 0; axis < 3; ++axis) {
    for (int periods = -max_cutoff_periods; periods <= max_cutoff_periods; ++periods) {
      const double offset = (geometry.axis(axis).hi - geometry.axis(axis).lo) * periods;
      offsets[offset_number(axis, periods)] = {offset, static_cast<float>(offset)};
    }
  }
  offsets_.assign<ImageOffset>(executor, offsets);
}

void ImageShifts::add(std::int64_t first, std::int64_t end, const Index3& image) {
  for (int axis = 0; axis < 3; ++axis) {
    if (image[axis] != 0 && first < end) ranges_.push_back({first, end - first, axis, image[axis]});
  }
}

void ImageShifts::run(const Executor& executor, const Positions& positions) {
  batch_.clear();
  for (const auto& [first, count, axis, periods] : ranges_) {
    const StridedArray images = rows(along(positions, axis, 0), first, count);
    auto* const offset = reinterpret_cast<std::byte*>(offsets_.on_device<ImageOffset>() +
                                                      offset_number(axis, periods));
    const StridedArray constant = repeated(
        images, offset + (positions.scalar_bytes == 8 ? 0 : offsetof(ImageOffset, as_float)));
    batch_.add(Traversal(images, constant, false).copy(images, constant, Combine::add));
  }
  batch_.run(executor, Label::wrap);
}

}  // namespace haloark::detail
