// Finds a file's iterations, in each of openPMD's encodings.
#include <algorithm>
#include <cstring>

#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/openpmd_listing.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"

namespace haloark::detail {
namespace {

using Depth = ContainerReader::Depth;

/// The groups that a path with `%T` stands for. Without that it is iteration 0's.
std::multimap<std::int64_t, std::string> groups_matching(ContainerReader& container,
                                                         const std::string& pattern,
                                                         std::optional<std::int64_t> only,
                                                         OpenPmdListing& listing) {
  const std::size_t mark = pattern.find("%T");
  const std::string above = clean_path(pattern.substr(0, mark));
  Tree tree;
  container.list(above, only || mark == std::string::npos ? Depth::node : Depth::names, tree);
  for (const auto& [path, node] : tree.nodes()) {
    if (node.shape && is_within(above, path)) listing.passed_over.insert(path);
  }
  std::multimap<std::int64_t, std::string> groups;
  if (mark == std::string::npos) {
    if (only.value_or(0) == 0) groups.emplace(0, above);
    return groups;
  }
  if (only) {
    for (const std::string& name : spellings_of(*only))
      container.list(concat(above, '/', name), Depth::names, tree);
  }
  for (const std::string& name : tree.children(above)) {
    if (const auto number = parse_iteration(name))
      groups.emplace(*number, concat(above, '/', name));
  }
  return groups;
}

void list_groups(ContainerReader& container, const Tree& root, std::optional<std::int64_t> only,
                 OpenPmdListing& listing) {
  const Node& about = *root.find("");
  const std::size_t first = listing.iterations.size();
  std::string base = about.text("basePath");
  if (base.empty()) base = "/data/";
  // Only BeamPhysics has particles outside any iteration.
  if (base.find("%T") == std::string::npos &&
      (base == "/data/" || about.text("openPMD").starts_with("1.")))
    base += "/%T/";
  for (const auto& [number, path] : groups_matching(container, base, only, listing)) {
    Tree tree = root;
    container.list(path, Depth::all, tree);
    container.list(concat(extension::values, '/', number), Depth::all, tree);
    container.list(concat(extension::values, "/starts"), Depth::all, tree);
    if (tree[path].shape) {
      listing.passed_over.insert(concat(number));
    } else {
      listing.iterations.push_back(list_iteration(container, tree, number, path));
    }
  }
  const std::string fields = about.text("externalFieldPath");
  if (fields.empty()) return;
  for (const auto& [number, path] : groups_matching(container, fields, only, listing)) {
    Tree tree = root;
    container.list(path, Depth::all, tree);
    if (tree.find(path) == nullptr) continue;
    const auto own = std::span(listing.iterations).subspan(first);
    const auto known = std::ranges::find(
        own, number, [](const ListedIteration& listed) { return listed.about.number; });
    if (known != own.end()) {
      list_external_field(container, tree, path, *known);
    } else {
      listing.iterations.push_back({{number, 0, 1, 1, {}, {}}, container.file()});
      list_external_field(container, tree, path, listing.iterations.back());
    }
  }
}

/// Removes the groups that belong to earlier steps, and the attributes that made a constant of what
/// is now an array, or is missing.
void drop_outdated(Tree& tree) {
  const Node* const table = tree.find(group_table);
  if (table == nullptr || !table->attributes.contains("data")) return;
  const Wide now = table->number("data", 0);
  std::vector<std::string> outdated;
  for (const auto& [path, node] : tree.nodes()) {
    if (!is_within(path, group_table)) continue;
    for (const auto& [name, step] : node.attributes) {
      if (node.number(name, now) != now)
        outdated.push_back(concat(path.substr(std::strlen(group_table)), '/', name));
    }
  }
  for (const std::string& path : outdated) {
    if (!is_within(path, "/data") || tree.find(path) == nullptr) continue;
    const bool has_arrays = std::any_of(
        tree.nodes().find(path), tree.nodes().lower_bound(path + char{'/' + 1}),
        [&](const auto& node) { return is_within(node.first, path) && node.second.shape; });
    has_arrays ? void(tree[path].attributes.erase("value")) : tree.erase(path);
  }
}

/// Each step has one iteration. As in openPMD-api, the last with a number is the one that counts.
void list_steps(ContainerReader& container, std::optional<std::int64_t> only,
                OpenPmdListing& listing) {
  std::map<std::int64_t, ListedIteration> found;
  std::int64_t step = 0;
  container.for_each_step([&](Tree& tree) {
    const std::string base = tree[""].text("basePath");
    const std::string path = base.empty() ? "/data" : clean_path(base.substr(0, base.find("%T")));
    const Wide snapshot = tree[path].number("snapshot", step++);
    if (!is_index(snapshot)) fail(container.file(), " has an iteration with the number ", snapshot);
    const auto number = static_cast<std::int64_t>(snapshot);
    if (number != only.value_or(number)) return;
    drop_outdated(tree);
    found.insert_or_assign(number, list_iteration(container, tree, number, path));
  });
  for (auto& [number, iteration] : found) listing.iterations.push_back(std::move(iteration));
}

}  // namespace

void list_file(ContainerReader& container, std::optional<std::int64_t> only,
               OpenPmdListing& listing) {
  Tree root;
  container.list("", Depth::names, root);
  const std::string version = root[""].text("openPMD");
  if (version.empty()) fail(container.file(), " is not openPMD: it has no attribute of that name");
  if (!version.starts_with("1.") && !version.starts_with("2."))
    fail(container.file(), " is openPMD version ", version, ", and haloark reads versions 1 and 2");
  if (root[""].text("iterationEncoding") == "variableBased") {
    list_steps(container, only, listing);
  } else {
    list_groups(container, root, only, listing);
  }
  listing.is_compressed |= container.is_compressed;
}

}  // namespace haloark::detail
