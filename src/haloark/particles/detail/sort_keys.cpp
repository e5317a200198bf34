#include "haloark/particles/detail/sort_keys.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/coordinates.hpp"
#include "haloark/particles/detail/host_search.hpp"

namespace haloark::detail {
namespace {

constexpr std::int64_t max_bins = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t max_sorted_extent = 1 << 24;

/// What each index along each axis adds to a key, and the number of keys.
struct Numbering {
  std::array<std::vector<std::uint32_t>, 3> entries;
  std::int64_t bins = 1;
};

Numbering by_tiles(const Index3& extents, const Index3& tile, const AxisOrder& axes) {
  Numbering numbering;
  for (const int axis : {axes[2], axes[1], axes[0]}) {
    for (std::int64_t i = 0; i < extents[axis]; ++i)
      numbering.entries[axis].push_back(
          static_cast<std::uint32_t>(i / tile[axis] * numbering.bins));
    numbering.bins *= (extents[axis] - 1) / tile[axis] + 1;
  }
  return numbering;
}

/// An axis takes no more bits than it needs.
Numbering along_z_curve(const Index3& extents, const AxisOrder& axes) {
  Numbering numbering;
  for (int axis = 0; axis < 3; ++axis) numbering.entries[axis].resize(extents[axis]);
  for (std::int64_t bit = 1; bit < std::ranges::max(extents); bit *= 2) {
    for (const int axis : {axes[2], axes[1], axes[0]}) {
      if (bit >= extents[axis]) continue;
      for (std::int64_t i = 0; i < extents[axis]; ++i)
        numbering.entries[axis][i] += (i & bit) != 0 ? numbering.bins : 0;
      numbering.bins *= 2;
    }
  }
  return numbering;
}

constexpr std::int64_t key_batch = 64;
using IndexPair = std::uint64_t __attribute__((vector_size(16)));
using BatchIndices = std::array<IndexPair, key_batch / 2>;

/// Sets each particle's index in a block along one axis, two at a time and without branches. The
/// highest bit is set for one that is outside, or within two ticks of an edge.
template <class Scalar>
void find_indices(const SortKeys& job, int axis, const Box3& block, std::int64_t first,
                  BatchIndices& indices) {
  using Pair = double __attribute__((vector_size(16)));
  constexpr double large = 0x1.8p52;  // adding it leaves the tick in the lowest bits
  constexpr std::uint64_t highest = std::uint64_t{1} << 63U;
  const Positions positions = job.positions;
  const DomainAxis domain = job.axes[axis].domain;
  const int bits = std::is_integral_v<Scalar> ? 0 : domain.tick_bits;
  const std::uint64_t start = block.lo[axis] << bits;
  const std::uint64_t last = (block.extent(axis) << bits) - 1;
  for (std::int64_t i = first; IndexPair & pair : indices) {
    const auto a = positions.coordinate<Scalar>(i++, axis);
    const auto b = positions.coordinate<Scalar>(i++, axis);
    IndexPair ticks{};
    IndexPair doubts{};
    if constexpr (std::is_integral_v<Scalar>) {
      ticks = IndexPair{static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)} - start;
    } else {
      ticks =
          reinterpret_cast<IndexPair>((Pair{a, b} - domain.lo) * domain.ticks_per_length + large) -
          (bits_of(large) + start);
      doubts = ((ticks + 2) & static_cast<std::uint64_t>(domain.inner_bits & ~3)) - 1;
    }
    pair = ticks >> bits | ((doubts | ticks | (last - ticks)) & highest);
  }
}

/// Most particles of a batch are in one block, and only the others need the tree.
template <class Scalar>
[[gnu::flatten]] void set_keys_on_host(const SortKeys& shared_job, std::int64_t first,
                                       std::int64_t end) {
  const SetKeys<Scalar> general{shared_job};  // a copy that no store can alias
  const SortKeys& job = general.job;
  std::array<BatchIndices, 3> indices{};
  for (; first + key_batch <= end; first += key_batch) {
    const OwnerNode* const leaf = block_with(job.tree, 0, general.cell_of(first + key_batch / 2));
    if (leaf == nullptr) break;
    for (int axis = 0; axis < job.positions.dimensions; ++axis)
      find_indices<Scalar>(job, axis, leaf->cells, first, indices[axis]);
    const KeyedBlock block = job.blocks[leaf->number];
    const auto entry = [&](int axis, std::uint64_t index) {
      return (job.entries + block.first_entries[axis])[index];
    };
    for (std::int64_t k = 0; k < key_batch; ++k) {
      prefetch_ahead(job.positions, first + k);
      const auto index = [&](int axis) {
        return reinterpret_cast<const std::uint64_t*>(indices[axis].data())[k];
      };
      if ((index(0) | index(1) | index(2)) >> 63U == 0) [[likely]] {
        job.keys[first + k] =
            block.first_key + entry(0, index(0)) + entry(1, index(1)) + entry(2, index(2));
      } else {
        general(first + k);
      }
    }
  }
  for (; first < end; ++first) general(first);
}

void set_keys_on_host(const Executor& executor, const SortKeys& job) {
  const int shares = executor.shares(job.particles / least_share_particles);
  executor.for_each_share(Label::sort, shares, [&](int share) {
    const std::int64_t first = share_start(job.particles, shares, share);
    const std::int64_t end = share_start(job.particles, shares, share + 1);
    if (job.tree != nullptr)
      return with_scalar(job.positions, [&]<class Scalar>(Scalar /*type*/) {
        set_keys_on_host<Scalar>(job, first, end);
      });
    const SetKeys<void> set{job};
    for (std::int64_t i = first; i < end; ++i) set(i);
  });
}

}  // namespace

KeyMaker::KeyMaker(const Executor& executor, const SortOrder& order, std::int64_t count,
                   std::span<const Attribute> attributes, bool first_axis_fastest)
    : executor_(executor), job_{.particles = count} {
  if (order.keys) {
    take_keys(order.keys->view(), order.bins);
    return;
  }
  if (!order.grid) fail("the order is empty: make it with by_cell, by_tile, by_morton or by_key");
  take_coordinates(order, attributes);
  number_cells(order, first_axis_fastest ? first_fastest : last_fastest);
}

void KeyMaker::take_keys(const ViewHandle& view, std::int64_t bins) {
  if (bins < 0 || bins > max_bins)
    fail("a sort can have from 0 to ", max_bins, " bins, not ", bins);
  const StridedArray keys = view.describe();
  view.check_access(executor_, keys, false);
  if (keys.rank != 1 || keys.extents[0] < job_.particles)
    fail("there must be ", job_.particles, " keys, but ", view.name(), " is ",
         shape_text(keys.extents, keys.rank));
  view_ = &view;
  job_.given = IndexList::of(keys, job_.particles);
  job_.bins = bins;
}

void KeyMaker::take_coordinates(const SortOrder& order, std::span<const Attribute> attributes) {
  const DecompositionImpl& decomposition = *order.grid;
  Coordinates coordinates;
  coordinates.read(decomposition.grid(), attributes);
  view_ = &attributes.front().view();
  if (coordinates.kind() == Role::Kind::position && !order.domain)
    fail("to sort by the positions in ", view_->name(),
         ", give the order a domain, as in by_cell(grid, domain)");
  const Geometry geometry(decomposition.grid(), order.domain.value_or(Domain<3>{{}, {1, 1, 1}}));
  const bool is_local = coordinates.kind() == Role::Kind::local_cell;
  job_.positions = coordinates.positions(
      is_local ? tables_.keep_blocks(executor_, decomposition.blocks()) : nullptr,
      decomposition.blocks().size());
  job_.axes = axes_.assign(executor_, geometry);
}

// Blocks of one shape share their entries.
void KeyMaker::number_cells(const SortOrder& order, const AxisOrder& axes) {
  const Grid& grid = order.grid->grid();
  if (std::ranges::min(order.tile) < 1)
    fail("a tile is ", shape_text(order.tile, grid.dimensions),
         "; it needs at least one cell along each axis");
  std::map<std::array<std::int64_t, 3>, std::pair<KeyedBlock, std::int64_t>> shapes;
  std::vector<std::uint32_t> entries;
  std::vector<KeyedBlock> blocks;
  for (const Box3& box : order.grid->blocks()) {
    blocks.emplace_back();
    if (box.empty()) continue;
    const Index3 extents = box.hi - box.lo;
    if (std::ranges::max(extents) > max_sorted_extent)
      fail("a block to sort in may have at most 2^24 cells along an axis");
    const auto [shape, is_new] = shapes.try_emplace({extents[0], extents[1], extents[2]});
    auto& [block, bins] = shape->second;
    if (is_new) {
      const Numbering numbering =
          order.is_morton ? along_z_curve(extents, axes) : by_tiles(extents, order.tile, axes);
      bins = numbering.bins;
      for (int axis = 0; axis < 3; ++axis) {
        block.first_entries[axis] = static_cast<std::uint32_t>(entries.size());
        entries.insert(entries.end(), numbering.entries[axis].begin(),
                       numbering.entries[axis].end());
      }
    }
    block.first_key = static_cast<std::uint32_t>(job_.bins);
    blocks.back() = block;
    job_.bins += bins;
    if (job_.bins > max_bins)
      fail("a sort can have at most ", max_bins,
           " bins, and this rank's blocks have more: sort by larger tiles");
  }
  job_.tree = tables_.keep(executor_, tree_of(order.grid->blocks()));
  job_.blocks = tables_.keep(executor_, blocks);
  job_.entries = tables_.keep(executor_, entries);
}

void KeyMaker::make(std::uint32_t* keys) {
  const std::array<std::uint64_t, SortKeys::fault_counters> zeros{};
  job_.keys = keys;
  faults_.make_room(executor_, 2 * sizeof zeros);
  job_.faults = faults_.assign<std::uint64_t>(executor_, zeros);
  executor_.is_host() ? set_keys_on_host(executor_, job_) : executor_.launch(job_);
  // The report follows the zeros, which may still be on their way.
  std::uint64_t* const report = faults_.on_host<std::uint64_t>() + zeros.size();
  executor_.download(reinterpret_cast<std::byte*>(report), faults_.on_device<std::byte>(),
                     sizeof zeros);
  executor_.fence();

  const std::uint64_t bad = report[SortKeys::number];
  if (bad == 0) return;
  const auto first = static_cast<std::int64_t>(~report[SortKeys::inverted_first]);
  const auto subject = [&](const char* thing) {
    return concat(bad, ' ', thing, bad == 1 ? " in " : "s in ", view_->name(),
                  bad == 1 ? " is " : " are ");
  };
  if (job_.tree == nullptr)
    fail(subject("key"), "out of the range of ", job_.bins, " bins, the first at index ", first);
  fail(subject(job_.positions.are_cells ? "cell" : "position"),
       "outside this rank's blocks, and must migrate first, the first at index ", first, ' ',
       coordinates_text(executor_, job_.positions, first));
}

}  // namespace haloark::detail
