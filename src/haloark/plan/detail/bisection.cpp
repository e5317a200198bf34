#include "haloark/plan/detail/bisection.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

/// A box that some ranks are yet to share.
struct Subdomain {
  Box3 box;
  std::int64_t ranks = 1;
  int node = 0;
};

struct Cut {
  double imbalance = std::numeric_limits<double>::infinity();
  int axis = 0;
  std::int64_t width = 0;  // of the lower side
  std::int64_t lower_ranks = 0;
};

/// How many blocks fit side by side in that many cells, which start on a multiple. All but the last
/// end on one.
std::int64_t blocks_within(std::int64_t extent, const CutRules& rules) {
  if (extent < rules.least_width) return 0;
  return (extent - rules.least_width) /
             (divide_up(rules.least_width, rules.multiple) * rules.multiple) +
         1;
}

/// An axis that is too narrow stays whole too.
std::int64_t blocks_along(int axis, const Box3& box, const CutRules& rules) {
  return rules.keep_whole[axis] ? 1
                                : std::max<std::int64_t>(blocks_within(box.extent(axis), rules), 1);
}

std::int64_t capacity(const Box3& box, const CutRules& rules) {
  return blocks_along(0, box, rules) * blocks_along(1, box, rules) * blocks_along(2, box, rules);
}

/// `planes` has the weight of each plane across the axis.
Cut best_cut_along(int axis, const Subdomain& part, std::span<const double> planes,
                   const CutRules& rules) {
  if (rules.keep_whole[axis]) return {};
  const std::int64_t extent = part.box.extent(axis);
  const double weight = std::accumulate(planes.begin(), planes.end(), 0.0);
  const std::int64_t across = capacity(part.box, rules) / blocks_along(axis, part.box, rules);
  Cut best;
  double below = 0;
  for (std::int64_t width = 1; width <= extent - rules.least_width; ++width) {
    below += planes[width - 1];
    if (width % rules.multiple != 0) continue;
    // Each side must have room for its ranks.
    const std::int64_t fewest =
        std::max<std::int64_t>(part.ranks - blocks_within(extent - width, rules) * across, 1);
    const std::int64_t most = std::min(blocks_within(width, rules) * across, part.ranks - 1);
    if (fewest > most) continue;
    const double share =
        weight > 0 ? below / weight : static_cast<double>(width) / static_cast<double>(extent);
    for (const std::int64_t half : {part.ranks / 2, (part.ranks + 1) / 2}) {
      const std::int64_t lower = std::clamp(half, fewest, most);
      const double fair = static_cast<double>(lower) / static_cast<double>(part.ranks);
      const double imbalance = std::max(share / fair, (1 - share) / (1 - fair));
      if (imbalance < best.imbalance) best = {imbalance, axis, width, lower};
    }
  }
  return best;
}

/// Cuts across the longest axis, for the least surface, unless another balances clearly better.
Cut best_cut(const Subdomain& part, std::span<const double> planes, const CutRules& rules) {
  constexpr double tolerance = 1.02;
  std::array<Cut, 3> cuts;
  for (int axis = 0; axis < 3; ++axis) {
    cuts[axis] = best_cut_along(axis, part, planes.first(part.box.extent(axis)), rules);
    planes = planes.subspan(part.box.extent(axis));
  }
  const double good_enough = tolerance * std::ranges::min(cuts, {}, &Cut::imbalance).imbalance;
  return std::ranges::max(cuts, {}, [&](const Cut& cut) {
    return cut.imbalance <= good_enough ? part.box.extent(cut.axis) : 0;
  });
}

}  // namespace

std::vector<Box3> bisect(const Grid& grid, int ranks, const CutRules& rules,
                         const WeighPlanes& weigh) {
  std::vector<Subdomain> parts{{{{}, grid.cells}, ranks}};
  if (rules.multiple < 1 || rules.multiple > max_cells)
    fail("cuts cannot fall on multiples of ", rules.multiple, "; that must be from 1 to 2^56");
  if (rules.least_width < 1 || rules.least_width > max_cells ||
      capacity(parts[0].box, rules) < ranks) {
    fail("a grid of ", shape_text(grid.cells, grid.dimensions), " cannot give each of ", ranks,
         " ranks a block of the least width ", rules.least_width,
         rules.multiple > 1 ? concat(", with cuts on multiples of ", rules.multiple) : "",
         rules.keep_whole != Vector<bool, 3>{} ? ", and keep those axes whole" : "");
  }
  if (std::ranges::max(grid.cells) > max_bisected_cells)
    fail("a grid to balance may have at most 2^24 cells along an axis");

  std::vector<BisectionNode> tree(1);
  while (std::ssize(parts) < ranks) {
    std::int64_t count = 0;
    for (const Subdomain& part : parts) {
      for (int axis = 0; axis < 3; count += part.box.extent(axis++))
        tree[part.node].planes[axis] = count - part.box.lo[axis];
    }
    std::vector<double> planes(count);
    weigh(tree, planes);

    std::vector<Subdomain> halves;
    for (Subdomain upper : parts) {
      if (upper.ranks > 1) {
        const auto own_planes =
            std::span(planes).subspan(tree[upper.node].planes[0] + upper.box.lo[0]);
        const Cut cut = best_cut(upper, own_planes, rules);
        Subdomain& lower = halves.emplace_back(
            Subdomain{upper.box, cut.lower_ranks, static_cast<int>(tree.size())});
        upper.box.lo[cut.axis] = lower.box.hi[cut.axis] = upper.box.lo[cut.axis] + cut.width;
        upper.ranks -= cut.lower_ranks;
        tree[upper.node].lower = lower.node;
        tree[upper.node].cut[cut.axis] = upper.box.lo[cut.axis];
        tree.resize(tree.size() + 2);
        upper.node = lower.node + 1;
      }
      halves.push_back(upper);
    }
    parts = std::move(halves);
  }
  std::vector<Box3> boxes(ranks);
  std::ranges::transform(parts, boxes.begin(), &Subdomain::box);
  return boxes;
}

}  // namespace haloark::detail
