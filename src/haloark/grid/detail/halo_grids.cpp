#include "haloark/grid/detail/halo_grids.hpp"

#include <algorithm>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/grid/halo.hpp"

namespace haloark::detail {
namespace {

std::uint64_t signature_of(std::span<const DecompositionHandle> decompositions,
                           const HaloOptions& options) {
  std::uint64_t print = 0;
  for (const DecompositionHandle& one : decompositions)
    print = fingerprint(print, one->signature());
  for (const auto& [from, to, axes, flipped, offset, negated, shares_points] :
       options.connections) {
    for (const auto& [axis, side, grid, part] : {from, to})
      print = fingerprint(print, axis, side, grid, part.value_or(Box3{}));
    print = fingerprint(print, axes.value_or(std::array<int, 3>{}), flipped, offset, negated,
                        shares_points);
  }
  for (const auto& [axis, side, grid] : options.mirrors)
    print =
        fingerprint(print, axis, side.has_value(), side.value_or(Side::lower), grid.value_or(-1));
  return print;
}

/// Collective. Once the ranks have agreed on the arguments, all find the same errors in them.
Topology agreed_topology(std::span<const DecompositionHandle> decompositions, const Widths& widths,
                         const HaloOptions& options) {
  if (decompositions.empty())
    fail("a Halo needs at least one grid; every rank passes all, even those where it has no block");
  const Communicator& comm = decompositions.front()->comm();
  check_usable(comm.handle());
  const auto failure = failure_of([&] {
    for (const DecompositionHandle& other : decompositions.subspan(1))
      check_same_ranks(*decompositions.front(), *other);
  });
  comm.agree(
      failure,
      fingerprint(signature_of(decompositions, options), widths, options.stencil,
                  options.keep_shared),
      "the ghost widths or the stencil, or the grids, `connections`, `mirrors` or `keep_shared`");
  std::vector<std::shared_ptr<const Partition>> partitions;
  for (const DecompositionHandle& one : decompositions) {
    check_widths(one->grid(), widths);
    partitions.push_back(one->shared_partition());
  }
  return Topology(std::move(partitions), options.connections, options.mirrors);
}

/// Like a mirror, a pole leaves the ghosts along the other axes where they are.
bool is_like_a_pole(const Connection& connection) {
  Vector<bool, 3> flipped = connection.flipped;
  flipped[connection.from.axis] = false;
  return !connection.shares_points && !connection.axes && !connection.from.part &&
         !connection.to.part && connection.from.axis == connection.to.axis &&
         flipped == Vector<bool, 3>{};
}

}  // namespace

HaloGrids::HaloGrids(std::vector<DecompositionHandle> decompositions, const Widths& widths,
                     const HaloOptions& options)
    : decompositions_(std::move(decompositions)),
      widths_(widths),
      topology_(agreed_topology(decompositions_, widths, options)),
      has_connections_(!options.connections.empty()),
      has_only_poles_(std::ranges::all_of(options.connections, is_like_a_pole)) {
  for (int grid = 0; const DecompositionHandle& one : decompositions_) {
    one->note_halo(widths);
    has_gaps_ |= one->partition().has_gaps();
    for (const Box3& box : one->blocks()) blocks_.push_back({grid, box});
    ++grid;
  }
}

std::shared_ptr<HaloExchanger> HaloGrids::exchanger(const Execution& exec,
                                                    const std::shared_ptr<const HaloGrids>& grids,
                                                    const HaloOptions& options) {
  const DecompositionImpl& first = *grids->decompositions_.front();
  const auto make_pattern = [grids, rank = first.comm().rank(), stencil = options.stencil,
                             keeps_shared = options.keep_shared](const Centring& centring,
                                                                 const ExchangeOp& op) {
    const Topology& topology = grids->topology_;
    const GhostRegion region{grids->widths_, stencil, centring, op.axis, keeps_shared};
    if (op.syncs()) return sync_pattern(topology, rank, centring);
    if (op.flow == Flow::shared)
      return fill_pattern(topology, rank, {.widths = {}, .centring = centring});
    if (op.flow == Flow::back) return accumulate_pattern(topology, rank, region);
    if (op.shift)
      return shift_pattern(topology, rank, {region.widths, stencil, centring}, *op.axis, *op.shift);
    return fill_pattern(topology, rank, region);
  };
  BlockSet set{first.grid(), {}, grids->widths_};
  for (const OwnBlock& block : grids->blocks_) set.blocks.push_back(block.cells);
  HaloExchanger::Usual usual;
  if (grids->widths_ == Widths{})
    usual = {{Label::sync, Combine::add, Flow::shared}, first.grid().own_axes_of(Centring::node())};
  return std::make_shared<HaloExchanger>(exec, first.comm().handle(), std::move(set), std::nullopt,
                                         make_pattern, options.transport, usual);
}

HaloGrids::OwnBlock HaloGrids::at(int block) const {
  if (block == 0 && blocks_.empty()) return {};
  if (block < 0 || block >= block_count()) {
    fail("there is no block ", block, " on rank ", decompositions_.front()->comm().rank(),
         ", which has ", blocks_.size());
  }
  return blocks_[block];
}

void HaloGrids::check_fill_axis(int axis) const {
  checked_axis(axis, topology_.grid(0).dimensions);
  if (has_gaps_ || !has_only_poles_) {
    fail("`fill_axis` cannot carry ghosts around ",
         has_gaps_ ? "gaps" : "a connection that is no pole",
         ": call `fill`, which covers edges and corners too");
  }
}

void HaloGrids::check_shift() const {
  if (has_gaps_ || has_connections_ || decompositions_.size() > 1)
    fail("`shift` is for one grid, without gaps or connections");
}

}  // namespace haloark::detail
