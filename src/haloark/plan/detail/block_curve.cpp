#include "haloark/plan/detail/block_curve.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>

namespace haloark::detail {
namespace {

constexpr int curve_levels = 21;  // so that three axes fit one key

/// At each level, the curve visits the corners of a cube in the order of a Gray code, which is
/// turned and mirrored so that it starts where the last cube's ended.
std::uint64_t hilbert_key(const Index3& point, unsigned dimensions) {
  const auto rotated = [&](unsigned bits, unsigned by) {
    by %= dimensions;
    return (bits << by | bits >> (dimensions - by)) & ((1U << dimensions) - 1);
  };
  std::uint64_t key = 0;
  unsigned entry = 0;
  unsigned turn = 1;
  for (int level = curve_levels - 1; level >= 0; --level) {
    unsigned corner = 0;
    for (unsigned axis = 0; axis < dimensions; ++axis)
      corner |= static_cast<unsigned>(point[static_cast<int>(axis)] >> level & 1) << axis;
    const unsigned gray = rotated(corner ^ entry, dimensions - turn % dimensions);
    const unsigned visit = gray ^ gray >> 1U ^ gray >> 2U;
    key = key << dimensions | visit;
    if (visit > 0) {
      const unsigned even = (visit - 1) & ~1U;
      entry ^= rotated(even ^ even >> 1U, turn);
      turn += std::countr_one((visit - 1) | 1U);
    }
    ++turn;
  }
  return key;
}

}  // namespace

void sort_along_curve(const Grid& grid, std::span<CostedBox> boxes) {
  const auto longest = static_cast<std::uint64_t>(std::ranges::max(grid.cells) - 1);
  const std::int64_t unit =
      std::int64_t{1} << std::max(static_cast<int>(std::bit_width(longest)) - curve_levels, 0);
  std::vector<std::pair<std::uint64_t, CostedBox>> keyed;
  keyed.reserve(boxes.size());
  for (const CostedBox& one : boxes)
    keyed.emplace_back(hilbert_key((one.box.lo + one.box.hi) / 2 / unit, grid.dimensions), one);
  std::ranges::sort(keyed, {}, [](const auto& one) {
    const Index3& lo = one.second.box.lo;
    return std::tuple(one.first, lo[0], lo[1], lo[2]);
  });
  std::ranges::transform(keyed, boxes.begin(), [](const auto& one) { return one.second; });
}

std::vector<std::size_t> cheapest_cuts(std::span<const CostedBox> boxes, int ranks) {
  std::vector<double> before{0};
  for (const CostedBox& one : boxes) before.push_back(before.back() + one.cost);
  const auto cuts_for = [&](double most) {
    std::vector<std::size_t> cuts{0};
    for (std::size_t later = ranks; later-- > 0;) {
      const std::size_t first = cuts.back();
      const std::size_t limit =
          std::min(boxes.size(), std::max(first + 1, boxes.size() - std::min(later, boxes.size())));
      std::size_t end = first;
      while (end < limit && before[end + 1] - before[first] <= most) ++end;
      cuts.push_back(end);
    }
    return cuts;
  };
  double too_little = 0;
  double enough = before.back();
  for (int step = 0; step < 64; ++step) {
    const double middle = too_little + (enough - too_little) / 2;
    (cuts_for(middle).back() == boxes.size() ? enough : too_little) = middle;
  }
  return cuts_for(enough);
}

}  // namespace haloark::detail
