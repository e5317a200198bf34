#include "support/block_field.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "support/property.hpp"

namespace support {
namespace {

using haloark::Axis;

constexpr std::int64_t untouched = -77;

int grid_axis(Axis axis) { return static_cast<int>(axis) - static_cast<int>(Axis::x); }

}  // namespace

std::vector<Box3> own_boxes(const std::vector<Block>& blocks) {
  std::vector<Box3> boxes;
  for (const Block& block : blocks) {
    if (block.rank == rank()) boxes.push_back(block.box);
  }
  return boxes;
}

BlockField::BlockField(const Grid& grid, std::vector<Box3> blocks, const GhostRegion& region,
                       int components, const Extents& further)
    : grid_(grid), blocks_(std::move(blocks)), region_(region) {
  std::mt19937 random(draw(0, 1000) + rank());
  const auto up_to = [&](unsigned most) {
    return static_cast<std::int64_t>(random() % (most + 1));
  };
  std::vector axes{Axis::x, Axis::y, Axis::z};
  axes.resize(grid.dimensions);
  if (components > 1 || !further.empty() || up_to(1) == 1)
    axes.insert(axes.end(), 1 + further.size(), Axis::component);
  for (const std::int64_t extent : further) inner_ *= extent;
  std::ranges::shuffle(axes, random);
  std::ranges::copy(axes, options_.axes.begin());
  options_.centring = region.centring;
  options_.components = {std::ssize(axes) > grid.dimensions ? up_to(1) : 0, components};
  options_.first_owned = region.widths.lower + Index3{up_to(1), up_to(1), up_to(1)};

  for (const Box3& block : blocks_) {
    const Box3 held = held_by(grid, block, region);
    Extents extents;
    for (std::size_t indices = 0; const Axis axis : axes) {
      if (axis == Axis::component && indices++ > 0) {
        extents.push_back(further[indices - 2]);
        continue;
      }
      const int a = grid_axis(axis);
      const std::int64_t needed = axis == Axis::component
                                      ? options_.components.first + components
                                      : options_.first_owned[a] + held.hi[a] - block.lo[a];
      extents.push_back(needed + up_to(1));
    }
    arrays_.emplace_back("block", extents, static_cast<Layout>(up_to(2)));
  }
}

void BlockField::set_along(int axis, int component) {
  std::array{&options_.along.x, &options_.along.y, &options_.along.z}[axis]->insert(
      number_of(component));
}

void BlockField::set_odd(int axis, int component) {
  options_.odd.insert({axis, {number_of(component)}});
}

std::vector<std::int64_t> BlockField::elements(std::size_t block, const NumberedValues& values,
                                               std::int64_t elsewhere) const {
  const auto& array = arrays_[block].strided();
  const Box3 held = held_by(grid_, blocks_[block], region_);
  std::vector<std::int64_t> all(array.bytes() / array.element.bytes(), elsewhere);
  for (std::int64_t element = 0; element < std::ssize(all); ++element) {
    Index3 point{};
    std::int64_t component = -number_of(0);
    std::int64_t step = 1;
    std::int64_t rest = element;
    for (int index = array.rank - 1; index >= 0; rest /= array.extents[index--]) {
      const std::int64_t i = rest % array.extents[index];
      if (options_.axes[index] == Axis::component) {
        component += i * std::exchange(step, step * array.extents[index]);
      } else {
        const int a = grid_axis(options_.axes[index]);
        point[a] = i - options_.first_owned[a] + blocks_[block].lo[a];
      }
    }
    if (!held.contains(point) || component < 0 || component >= options_.components.count * inner_)
      continue;
    all[element] = values(static_cast<int>(block), point, static_cast<int>(component));
  }
  return all;
}

void BlockField::assign_numbered(const NumberedValues& values) const {
  for (std::size_t i = 0; i < arrays_.size(); ++i)
    arrays_[i].assign(elements(i, values, untouched));
}

bool BlockField::equals_numbered(const NumberedValues& values) const {
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (arrays_[i].values() != elements(i, values, untouched)) return false;
  }
  return true;
}

std::uint64_t BlockField::dot(const Values& weights) const {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const std::vector<std::int64_t> values = arrays_[i].values();
    for (std::size_t k = 0; const std::uint64_t weight : elements(i, numbered(weights), 0))
      sum += weight * values[k++];
  }
  return sum;
}

}  // namespace support
