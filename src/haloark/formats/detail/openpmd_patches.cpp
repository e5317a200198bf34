#include "haloark/formats/detail/openpmd_patches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace haloark::detail {
namespace {

/// PIConGPU gives a patch in cells, as integers, whatever its `unitSI` says. Others give lengths.
std::vector<Box3> boxes_of(ContainerReader& container, const Tree& tree, const std::string& patches,
                           const std::vector<std::size_t>& order) {
  std::vector<Box3> boxes(order.size(), {{}, {1, 1, 1}});
  const std::vector<std::string> components = tree.children(patches + "/offset");
  if (components.empty() || components.size() > 3) return {};
  for (int axis = 0; const std::string& component : components) {
    const std::string path = (patches + "/offset/").append(component);
    const std::vector<Wide> offsets = read_list(container, tree, path);
    const std::vector<Wide> extents =
        read_list(container, tree, (patches + "/extent/").append(component));
    if (tree.find(path)->type.number == Number::floating || offsets.size() != order.size() ||
        extents.size() != order.size() || !std::ranges::all_of(offsets, is_index) ||
        !std::ranges::all_of(extents, is_index)) {
      return {};
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      boxes[i].lo[axis] = static_cast<std::int64_t>(offsets[order[i]]);
      boxes[i].hi[axis] = static_cast<std::int64_t>(offsets[order[i]] + extents[order[i]]);
    }
    ++axis;
  }
  return boxes;
}

}  // namespace

bool is_index(Wide number) {
  return number >= 0 && number <= max_cells && number == std::floor(number);
}

WriterRanges StoredRanges::writer_ranges() const {
  WriterRanges ranges(starts);
  if (!cells.empty())
    ranges.cells = [all = std::make_shared<std::vector<Box3>>(cells)](int writer) {
      return (*all)[writer];
    };
  return ranges;
}

std::vector<Wide> read_list(ContainerReader& container, const Tree& tree, const std::string& path,
                            std::int64_t longest) {
  const Node* const node = tree.find(path);
  if (node == nullptr) return {};
  if (!node->shape) {
    const Wide length = node->number("shape", 0);
    if (!is_index(length) || length > longest || node->numbers("value").empty()) return {};
    std::vector<Wide> constant(static_cast<std::size_t>(length), node->number("value", 0));
    return constant;
  }
  const Shape& shape = *node->shape;
  const std::int64_t length = elements_in(shape);
  if (length == 0 || length > longest || node->type.number == Number::opaque) return {};
  std::vector<std::byte> bytes(length * node->type.bytes());
  container.read(path, node->step, {Shape(shape.size()), shape}, bytes.data());
  std::vector<Wide> numbers(length);
  read_numbers(node->type, bytes.data(), node->type.bytes(), numbers);
  return numbers;
}

std::optional<StoredRanges> ranges_from(const std::vector<Wide>& starts, std::int64_t total) {
  if (starts.size() < 2 || !std::ranges::all_of(starts, is_index) || starts.front() != 0 ||
      starts.back() != total || !std::ranges::is_sorted(starts)) {
    return std::nullopt;
  }
  return StoredRanges{{starts.begin(), starts.end()}};
}

std::optional<StoredRanges> read_patches(ContainerReader& container, const Tree& tree,
                                         const std::string& species, std::int64_t count) {
  const std::string patches = species + "/particlePatches";
  const std::vector<Wide> counts = read_list(container, tree, patches + "/numParticles");
  const std::vector<Wide> offsets = read_list(container, tree, patches + "/numParticlesOffset");
  std::vector<Wide> starts{0};
  if (counts.empty()) {
    constexpr std::size_t numbers_a_rank = 5;
    const std::vector<Wide> info = read_list(container, tree, species + "/particles_info");
    for (std::size_t i = 0; i < info.size(); i += numbers_a_rank)
      starts.push_back(starts.back() + info[i]);
    return ranges_from(starts, count);
  }
  if (offsets.size() != counts.size() || !std::ranges::all_of(offsets, is_index) ||
      !std::ranges::all_of(counts, is_index)) {
    return std::nullopt;
  }

  // The patches need not be listed in the order of their particles. An empty one stays where it is.
  std::vector<Wide> keys = offsets;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (counts[i] == 0) keys[i] = i > 0 ? keys[i - 1] : 0;
  }
  std::vector<std::size_t> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t patch) { return keys[patch]; });
  for (const std::size_t patch : order) {
    if (counts[patch] > 0 && offsets[patch] != starts.back()) return std::nullopt;
    starts.push_back(starts.back() + counts[patch]);
  }
  std::optional<StoredRanges> ranges = ranges_from(starts, count);
  if (ranges) ranges->cells = boxes_of(container, tree, patches, order);
  return ranges;
}

}  // namespace haloark::detail
