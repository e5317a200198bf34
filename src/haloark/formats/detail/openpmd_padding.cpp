#include "haloark/formats/detail/openpmd_padding.hpp"

#include <algorithm>

#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"

namespace haloark::detail {

void pad_components(OpenPmdLayout& layout, const OpenPmd& format, const std::string& record,
                    const MeshComponents& components) {
  Shape most = components.front().second->listed_shape();
  for (const auto& [path, entry] : components) {
    const Shape own = entry->listed_shape();
    if (own.size() != most.size())
      fail("cannot save ", record, " as openPMD: its components have different numbers of axes");
    std::ranges::transform(most, own, most.begin(), [](auto a, auto b) { return std::max(a, b); });
  }
  for (const auto& [path, entry] : components) {
    const Shape own = entry->listed_shape();
    Node& node = layout.tree[path];
    if (own == most && !format.variable_based) continue;
    node.attributes[extension::shape] = Datum::list(own);
    if (!node.shape)
      node.attributes["shape"] = Datum::list(std::vector<std::uint64_t>(most.begin(), most.end()));
    if (node.shape) node.shape = most;
    Shape covered = most;
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      if (own[axis] == most[axis]) continue;
      if (own[axis] + 1 < most[axis] || entry->kind != RecordKind::field) {
        fail("cannot save \"", entry->name, "\", ", entry->summary(),
             ", as openPMD: its record's other components lie on another grid, so give it a name "
             "without a slash");
      }
      Slab layer{Shape(own.size()), covered};
      layer.start[axis] = covered[axis] = own[axis];
      layer.count[axis] = 1;
      if (node.shape && !entry->has_gaps) layout.paddings.push_back({path, layer});
    }
  }
}

}  // namespace haloark::detail
