#include "haloark/io/detail/tile.hpp"

#include <algorithm>
#include <cstring>

#include "haloark/archive/detail/host_kernels.hpp"

namespace haloark::detail {
namespace {

void for_each_part(const Tile& whole, const Index3& size, const VisitTile& visit) {
  const auto [slow, middle, fast] = whole.order;
  const Box3& box = whole.box;
  Index3 at{};
  for (at[slow] = box.lo[slow]; at[slow] < box.hi[slow]; at[slow] += size[slow]) {
    for (at[middle] = box.lo[middle]; at[middle] < box.hi[middle]; at[middle] += size[middle]) {
      for (at[fast] = box.lo[fast]; at[fast] < box.hi[fast]; at[fast] += size[fast]) {
        visit({intersection({at, at + size}, box), whole.order});
      }
    }
  }
}

template <class Scalar>
void interleave_three(std::byte* __restrict to, const std::byte* __restrict planes,
                      std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    for (int component = 0; component < 3; ++component)
      std::memcpy(to + (3 * i + component) * sizeof(Scalar),
                  planes + (component * count + i) * sizeof(Scalar), sizeof(Scalar));
  }
}

}  // namespace

void for_each_slab(const Tile& whole, std::int64_t most, const VisitTile& visit) {
  if (whole.box.empty()) return;
  std::int64_t room = std::max<std::int64_t>(most, 1);
  Index3 size{};
  for (int step = 2; step >= 0; --step) {
    const int axis = whole.order[step];
    size[axis] = std::min(room, whole.box.extent(axis));
    room /= size[axis];
  }
  for_each_part(whole, size, visit);
}

void for_each_brick(const Tile& whole, std::int64_t most, const VisitTile& visit) {
  if (whole.box.empty()) return;
  Index3 size = whole.box.hi - whole.box.lo;
  // Long rows copy quickly, so the fastest axis is cut last.
  constexpr std::int64_t row_preference = 8;
  AxisOrder axes = whole.order;
  std::ranges::stable_partition(axes, [&](int axis) { return size[axis] == 1; });
  const auto weight = [&](int axis) {
    return size[axis] == 1 ? 0 : size[axis] * (axis == axes[2] ? 1 : row_preference);
  };
  while (Box3{{}, size}.size() > std::max<std::int64_t>(most, 1)) {
    const int axis = std::ranges::max(axes, {}, weight);
    size[axis] = (size[axis] + 1) / 2;
  }
  for_each_part(whole, size, visit);
}

void interleave(std::byte* to, const std::byte* planes, const ElementType& element,
                std::int64_t count) {
  if (element.components == 3 && element.scalar_bytes == 8)
    return interleave_three<double>(to, planes, count);
  if (element.components == 3 && element.scalar_bytes == 4)
    return interleave_three<float>(to, planes, count);
  const Tile all{{{}, {count, element.components, 1}}};
  const ElementType scalar{element.number, element.scalar_bytes};
  copy_on_host(all.array(to, scalar), Tile{all.box, first_fastest}.array(planes, scalar));
}

void copy_on_host(const StridedArray& to, const StridedArray& from) {
  for_each_copy(to, from, [](const StridedCopy& copy) {
    if (copy.bytes() > 0) move_on_host({&copy, 1}, 0, 1);
  });
}

}  // namespace haloark::detail
