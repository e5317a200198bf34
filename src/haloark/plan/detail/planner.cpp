#include "haloark/plan/detail/planner.hpp"

#include <algorithm>

#include "haloark/core/detail/box_tree.hpp"

namespace haloark::detail {
namespace {

/// Widens a box wherever it touches the block's side on an earlier axis. The source holds those
/// points too, since they are within the ghosts' reach of points that it owns. Where blocks keep
/// their shared points, those of later axes go along too.
Box3 across_earlier_ghosts(Box3 box, const Grid& grid, const Box3& block,
                           const GhostRegion& region) {
  const Box3 all = grown(grid.held_points(block, region.centring), region.widths);
  for (int axis = 0; axis < region.axis.value_or(0); ++axis) {
    if (box.lo[axis] == block.lo[axis]) box.lo[axis] = all.lo[axis];
    if (box.hi[axis] >= block.hi[axis]) box.hi[axis] = all.hi[axis];
  }
  for (int axis = region.axis.value_or(0) + 1; axis < 3 && region.keeps_shared; ++axis) {
    if (box.hi[axis] == block.hi[axis] && region.centring.nodal[axis]) ++box.hi[axis];
  }
  return box;
}

/// Whether the first of this rank's terms is the target itself. Each shared point has one such sum.
bool is_led_by_target(const CommPattern::Sum& sum) {
  const CommPattern::Term& first =
      *std::ranges::find(sum.terms, CommPattern::Term::own, &CommPattern::Term::received);
  return first.part.block == sum.target.block && first.part.route == 0 &&
         first.part.selection.box().lo == first.corner;
}

}  // namespace

Planner::Planner(Kind kind, const Topology& topology, int rank, const GhostRegion& region,
                 const Images& images, const Partition* targets)
    : kind_(kind),
      topology_(topology),
      targets_(targets),
      rank_(rank),
      centring_(topology.grid(0).own_axes_of(region.centring)),
      extra_points_(topology.grid(0).extra_points(centring_)),
      has_plain_owners_(topology.has_plain_owners(centring_)),
      wants_whole_boxes_(centring_ == Centring::cell() && region.stencil == Stencil::full &&
                         !region.axis && !region.keeps_shared),
      ownership_(topology) {
  const std::vector<Centring> centrings = topology.centrings_of(centring_);
  copies_by_source_ = kind == Kind::fill_to_reverse && centrings.size() > 1;
  for (const Centring& centring : centrings) {
    for (int grid = 0; grid < topology.grids(); ++grid) {
      std::vector<Image> found = images(ownership_, grid, centring);
      if (ways_.empty()) ways_.reserve(found.size());
      for (Image& image : found) {
        const bool is_straight = image.route.crossings.empty();
        Way& way = ways_.emplace_back();
        way.back = image.map.inverse();
        way.sources = image.there(image.points);
        way.region = region;
        way.region.centring = centring;
        way.reach = {region.widths.lower,
                     region.widths.upper + topology.grid(grid).extra_points(centring)};
        way.route = is_straight ? 0 : number_of(image.route);
        way.route_back = is_straight ? 0 : number_of(image.route.inverse());
        way.image = std::move(image);
      }
    }
  }
}

int Planner::number_of(const Route& route) {
  std::vector<Route>& routes = pattern_.routes;
  const auto number = static_cast<int>(std::ranges::find(routes, route) - routes.begin());
  if (number == std::ssize(routes)) routes.push_back(route);
  return number;
}

CommPattern Planner::plan() {
  std::vector<std::vector<Box3>> sources;
  first_blocks_ = {0};
  for (int grid = 0; grid < topology_.grids(); ++grid) {
    sources.push_back(topology_.partition(grid).boxes_of(rank_));
    first_blocks_.push_back(first_blocks_.back() + static_cast<int>(sources.back().size()));
  }
  constexpr std::size_t neighbours = 26;
  if (kind_ == Kind::fill || kind_ == Kind::fill_to_reverse)
    pattern_.copies.reserve(neighbours * first_blocks_.back());
  sends_.reserve(neighbours);
  receives_.reserve(neighbours);
  const std::vector<Box3> own_targets =
      targets_ != nullptr ? targets_->boxes_of(rank_) : std::vector<Box3>();

  for (const Way& way : ways_) {
    if (way.image.centring == centring_) {
      for (int number = 0;
           const Box3& box : targets_ != nullptr ? own_targets : sources[way.image.grid])
        find_sources(way, {rank_, number++, box});
    }
    if (way.image.source_centring() == centring_) {
      for (int number = 0; const Box3& box : sources[way.image.source])
        find_targets(way, {rank_, number++, box});
    }
  }

  const std::vector<const Link*> receives = by_peer(receives_);
  pattern_.sends.reserve(sends_.size());
  pattern_.receives.reserve(receives.size());
  for (const Link* const link : by_peer(sends_)) pattern_.sends.push_back(link->part);
  for (const Link* const link : receives) pattern_.receives.push_back(link->part);
  if (kind_ == Kind::sync) plan_syncs(receives);
  return std::move(pattern_);
}

[[gnu::flatten]] void Planner::find_sources(const Way& way, const Block& target) {
  const Image& image = way.image;
  const Grid& grid = topology_.grid(image.grid);
  const Box3 wanted = grown(target.box, way.reach);
  if (!meet(wanted, image.points) || target.box.empty()) return;
  Box3 cells = image.there(intersection(wanted, image.points));
  cells.lo -= grid.extra_points(image.source_centring());
  for (const Block& source : topology_.partition(image.source).overlapping(cells))
    link(way, source, target, true);
}

[[gnu::flatten]] void Planner::find_targets(const Way& way, const Block& source) {
  const Box3 held{source.box.lo, source.box.hi + extra_points_};
  if (!meet(held, way.sources) || source.box.empty()) return;
  const Box3 cells = grown(way.back(intersection(held, way.sources), centring_),
                           {way.reach.upper, way.reach.lower});
  for (const Block& target : targets_in(way.image.grid).overlapping(cells)) {
    if (target.rank != rank_ || copies_by_source_) link(way, source, target, false);
  }
}

void Planner::link(const Way& way, const Block& source, const Block& target, bool for_target) {
  if (!wants_whole_boxes_) return link_parts(way, source, target, for_target);
  const Box3 box = intersection(grown(target.box, way.reach),
                                intersection(way.back(source.box, centring_), way.image.points));
  if (!box.empty()) add(way, source, target, box, for_target);
}

[[gnu::noinline]] void Planner::link_parts(const Way& way, const Block& source, const Block& target,
                                           bool for_target) {
  const Image& image = way.image;
  const Grid& source_grid = topology_.grid(image.source);
  const Grid& grid = topology_.grid(image.grid);
  const Centring centring = image.source_centring();
  const auto offer = [&](const Box3& points) {
    const Box3 offered = intersection(way.back(points, centring), image.points);
    way.region.for_each_wanted(grid, target.box, [&](const Box3& wanted) {
      const Box3 common = intersection(wanted, offered);
      if (common.empty()) return;
      const Box3 box =
          way.region.axis ? across_earlier_ghosts(common, grid, target.box, way.region) : common;
      if (!way.region.keeps_shared) return add(way, source, target, box, for_target);
      std::vector<Box3> ghosts{box};
      subtract(ghosts, grid.held_points(target.box, image.centring));
      for (const Box3& part : ghosts) add(way, source, target, part, for_target);
    });
  };
  if (kind_ == Kind::sync) return offer(source_grid.held_points(source.box, centring));
  if (has_plain_owners_) return offer(source_grid.owned_points(source.box, centring));
  for (const Box3& points : ownership_.owned(image.source, source, centring)) offer(points);
}

[[gnu::flatten]] void Planner::add(const Way& way, const Block& source, const Block& target,
                                   const Box3& box, bool for_target) {
  const Image& image = way.image;
  const Box3 source_box = image.there(box);
  const CommPattern::Part to{first_blocks_[image.grid] + target.number, box, source.rank,
                             way.route};
  const CommPattern::Part from{first_blocks_[image.source] + source.number, source_box, target.rank,
                               way.route_back};
  const HolderOrder order{image.order, source.box.lo[0], source.box.lo[1], source.box.lo[2]};
  const bool is_local = source.rank == target.rank;
  const auto key = [&](int peer) {
    return std::tuple(peer, image.grid, target.number, image.source, source.number);
  };
  if (!is_local || kind_ == Kind::shift) {
    if (for_target) receives_.push_back({key(source.rank), to, order});
    if (!for_target || is_local) sends_.push_back({key(target.rank), from});
  } else if (kind_ == Kind::sync) {
    const CommPattern::Part term{from.block, source_box, rank_, way.route};
    holders_.push_back({order, {to.block, box, {.part = term, .corner = box.lo}}});
  } else if (for_target != copies_by_source_) {
    const bool is_itself = kind_ != Kind::copy && from.block == to.block && source_box == box &&
                           image.source_centring() == image.centring;
    if (!is_itself) pattern_.copies.push_back({from, to});
  }
}

/// Both ends have found the links of any two blocks in the same order.
std::vector<const Planner::Link*> Planner::by_peer(const std::vector<Link>& links) {
  std::vector<const Link*> order;
  order.reserve(links.size());
  for (const Link& link : links) order.push_back(&link);
  std::ranges::stable_sort(order, {}, &Link::key);
  return order;
}

void Planner::plan_syncs(std::span<const Link* const> receives) {
  for (int number = 0; const Link* const link : receives) {
    const Box3 box = link->part.selection.box();
    holders_.push_back({link->order, {link->part.block, box, {number++, link->part, box.lo}}});
  }
  std::ranges::stable_sort(holders_, {}, [](const auto& holder) { return holder.first; });
  std::vector<Contribution> contributions;
  contributions.reserve(holders_.size());
  for (const auto& holder : holders_) contributions.push_back(holder.second);
  pattern_.sums = box_sums(contributions, 2);
  std::erase_if(pattern_.sums, [](const CommPattern::Sum& sum) { return !is_led_by_target(sum); });
}

}  // namespace haloark::detail
