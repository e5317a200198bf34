#include "haloark/formats/detail/openpmd_append.hpp"

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"

namespace haloark::detail {
namespace {

/// Tells openPMD-api which groups this step has, and whether attributes change from step to step.
void add_group_table(Tree& tree, std::uint64_t step, bool attributes_change) {
  std::vector<std::string> groups;
  for (const auto& [path, node] : tree.nodes()) {
    if (!node.shape && is_within(path, "/data")) groups.push_back(group_table + path);
  }
  groups.push_back(concat(group_table, '/'));
  for (const std::string& path : groups)
    tree[path.substr(0, path.rfind('/'))].attributes[path.substr(path.rfind('/') + 1)] =
        Datum::number(step);
  if (!attributes_change) return;
  tree["/__openPMD_internal"].attributes = {
      {"openPMD2_adios2_schema", Datum::number(std::uint64_t{20230526})},
      {"useModifiableAttributes", Datum::number(std::uint8_t{1})},
      {"useSteps", Datum::number(std::uint8_t{1})}};
}

/// The root keeps what it has.
void fit_root(Node& own, const Node& root, const std::filesystem::path& path) {
  if (!root.text("openPMD").starts_with("1."))
    fail("cannot append to ", path, ": it is ",
         root.text("openPMD").empty()
             ? "not openPMD"
             : "openPMD " + root.text("openPMD") + ", and haloark writes version 1");
  const auto meaning = [](const std::string& text) {
    return clean_path(text.substr(0, text.find("%T")));
  };
  for (const char* key : {"iterationEncoding", "basePath", "meshesPath", "particlesPath"}) {
    if (root.attributes.contains(key) && meaning(root.text(key)) != meaning(own.text(key)))
      fail("cannot append to ", path, ": its ", key, " is \"", root.text(key), "\", not \"",
           own.text(key), '"');
  }
  std::erase_if(own.attributes,
                [&](const auto& attribute) { return root.attributes.contains(attribute.first); });
}

}  // namespace

bool is_variable_based(const Communicator& comm, const EarlierFile& earlier) {
  if (!earlier.exists()) return false;
  Tree root;
  comm.run_collectively([&] {
    if (comm.rank() == 0)
      open_container(earlier.path())->list("", ContainerReader::Depth::node, root);
  });
  return reduced(comm, root[""].text("iterationEncoding") == "variableBased" ? 1 : 0, MPI_MAX) == 1;
}

void fit_to_series(OpenPmdLayout& layout, const EarlierFile& earlier) {
  Tree& tree = layout.tree;
  const bool has_steps = tree[""].text("iterationEncoding") == "variableBased";
  bool has_table = has_steps;
  std::uint64_t steps = 0;
  const auto check_new = [&](std::int64_t number) {
    if (layout.iterations.contains(number))
      fail("cannot append to ", earlier.path(), ": it has iteration ", number, " already");
  };
  if (earlier.exists()) {
    if ((container_of(earlier.path()) == Container::hdf5) != (earlier.path().extension() == ".h5"))
      fail("cannot append to ", earlier.path(), ": it is not the kind of file that its name says");
    const std::unique_ptr<ContainerReader> container = open_container(earlier.path());
    Tree found;
    container->list("", ContainerReader::Depth::node, found);
    fit_root(tree[""], found[""], earlier.path());
    container->list(group_table, ContainerReader::Depth::node, found);
    has_table |= found.find(group_table) != nullptr;
    if (has_table) {
      container->for_each_step([&](Tree& step) {
        if (has_steps)
          check_new(static_cast<std::int64_t>(step["/data"].number("snapshot", steps)));
        ++steps;
      });
    }
    if (!has_steps) container->list("/data", ContainerReader::Depth::names, found);
    for (const std::string& name : found.children("/data")) {
      check_new(parse_iteration(name).value_or(-1));
      for (const std::string section : {"meshes", "particles"}) {
        if (tree[""].attributes.contains(section + "Path"))
          tree[concat("/data/", name, '/', section)];
      }
    }
  }
  if (!has_table) return;
  tree["/data"].attributes["snapshot"] = Datum::number<std::uint64_t>(layout.iteration);
  add_group_table(tree, steps, has_steps);
}

}  // namespace haloark::detail
