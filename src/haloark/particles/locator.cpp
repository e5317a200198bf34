#include "haloark/particles/locator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "haloark/core/fail.hpp"
#include "haloark/plan/uniform_partition.hpp"

namespace haloark::detail {
namespace {

double edge(const DomainAxis& axis, std::int64_t cell, std::int64_t cells) {
  if (cell == cells) return axis.hi;
  // Dividing last leaves nothing for a compiler to fuse, so every machine gets the same bits.
  const double offset =
      (axis.hi - axis.lo) * static_cast<double>(cell) / static_cast<double>(cells);
  return std::min(axis.lo + offset, axis.hi);
}

double least_float_from(double x) {
  constexpr double largest = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::clamp(x, -largest, largest));
  return nearest >= x ? nearest : std::nextafter(nearest, std::numeric_limits<float>::max());
}

void refuse_ownerless(std::span<const Leaver> leavers, const ViewHandle& positions) {
  const auto first = std::ranges::find_if(leavers, [](auto one) { return one.destination < 0; });
  if (first == leavers.end()) return;
  const auto count = std::ranges::count(leavers, first->destination, &Leaver::destination);
  fail("cannot migrate: ", count, count == 1 ? " position in " : " positions in ", positions.name(),
       count == 1 ? " is " : " are ",
       first->destination == Leaver::not_finite ? "not finite" : "beyond a wall",
       ", the first at index ", first->index);
}

}  // namespace

Locator::Locator(const Device& device, const Layout& layout, const Domain<3>& domain)
    : dimensions_(layout.grid().dimensions), total_(device.staging_memory(), sizeof(std::int64_t)) {
  const auto* const uniform = dynamic_cast<const UniformPartition*>(&layout.partition());
  if (uniform == nullptr) fail("a Migration needs a uniform or Cartesian decomposition");
  const UniformPartition& partition = *uniform;
  const Index3& blocks = partition.rank_grid();
  edges_ = Buffer(device.memory(), sizeof(double) * (blocks[0] + blocks[1] + blocks[2]));

  std::vector<double> edges;
  for (int i = 0; i < dimensions_; ++i) {
    if (!is_finite(domain.hi[i] - domain.lo[i]) || domain.hi[i] <= domain.lo[i]) {
      fail("the domain is [", domain.lo[i], ", ", domain.hi[i], ") on axis ", i,
           "; it must be finite and not empty");
    }
    const std::int64_t cells = layout.grid().cells[i];
    DomainAxis& axis = job_.axes[i];
    axis.lo = domain.lo[i];
    axis.hi = domain.hi[i];
    axis.lowest_float = least_float_from(axis.lo);
    axis.own_lo = edge(axis, layout.only_block().lo[i], cells);
    axis.own_hi = edge(axis, layout.only_block().hi[i], cells);
    axis.edges = edges_.as<double>() + edges.size();
    axis.blocks = static_cast<int>(blocks[i]);
    axis.periodic = layout.grid().periodic[i];
    for (int block = 0; block < axis.blocks; ++block) {
      edges.push_back(edge(axis, partition.cut(i, block), cells));
    }
  }
  const auto bytes = std::as_bytes(std::span(edges));
  device.upload(edges_.data(), bytes.data(), bytes.size());
  device.fence();  // `edges` is about to end
  job_.found = total_.as<std::int64_t>();
}

Positions Locator::describe(const ViewHandle& view) const {
  const Descriptor array = view.describe();
  const ElementType& type = array.element;
  const bool vectors = array.rank == 1 && static_cast<int>(type.components) == dimensions_;
  const bool columns = array.rank == 2 && type.components == 1 && array.extents[1] == dimensions_;
  if (type.number != Number::floating || type.scalar_bytes > 8 || !(vectors || columns)) {
    fail("the positions must be ", dimensions_, " floats or doubles each, but ", view.name(),
         " is ", shape_text(array.extents, array.rank), " of ", type_name(type));
  }
  return {.data = array.data,
          .particle_stride = array.strides[0],
          .axis_stride = vectors ? type.scalar_bytes : array.strides[1],
          .dimensions = dimensions_,
          .is_double = type.scalar_bytes == 8};
}

std::span<const Leaver> Locator::find(const Device& device, const ViewHandle& positions,
                                      std::int64_t count) {
  job_.positions = describe(positions);
  job_.particles = count;
  // The kernel writes straight to pinned memory. If the list proves too short, it runs again.
  for (found_ = 0; count > 0;) {
    job_.list = list_.as<Leaver>();
    job_.capacity = static_cast<std::int64_t>(list_.size() / sizeof(Leaver));
    device.find_leavers(job_);
    device.fence();
    found_ = *job_.found;
    const std::size_t bytes = found_ * sizeof(Leaver);
    if (!list_.make_room(device, device.staging_memory(), bytes, bytes / 2)) break;
  }
  const std::span<const Leaver> leavers(job_.list, found_);
  refuse_ownerless(leavers, positions);
  return leavers;
}

void Locator::wrap(const Device& device, const ViewHandle& positions) {
  if (found_ == 0) return;
  job_.positions = describe(positions);
  device.wrap_leavers(job_, found_);
}

}  // namespace haloark::detail
