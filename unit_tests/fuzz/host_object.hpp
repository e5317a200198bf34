#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "haloark/core/vector.hpp"

namespace support {

struct Tree {
  int label = 0;
  std::vector<Tree> children{};

  template <class A>
  void serialize(A& archive) {  // NOLINT(misc-no-recursion)
    archive(label, children);
  }
  bool operator==(const Tree&) const = default;  // NOLINT(misc-no-recursion)
};

/// A tree of that many levels, each with a leaf beside the next.
inline Tree tree_of(int depth) {
  Tree tree;
  for (int level = 1; level < depth; ++level) {
    Tree parent{level, std::vector<Tree>(2)};
    parent.children.back() = std::move(tree);
    tree = std::move(parent);
  }
  return tree;
}

/// A member of each kind that an Archive writes on the host.
struct HostObject {
  enum class Phase : std::uint8_t { solid, liquid };
  struct Plain {
    std::int32_t cell = 0;
    std::array<char, 4> tag{};
    bool operator==(const Plain&) const = default;
  };

  std::int64_t step = 0;
  Phase phase = Phase::solid;
  Plain plain;
  haloark::Vector<std::int16_t, 3> vector{};
  std::string name;
  std::vector<bool> flags;
  std::deque<std::string> lines;
  std::list<std::pair<bool, std::uint16_t>> pairs;
  std::array<std::string, 2> sides;
  std::multiset<int> set;
  std::map<std::string, std::vector<int>> map;
  std::unordered_map<int, std::optional<std::string>> table;
  std::vector<std::variant<std::monostate, int, std::string>> choices;
  std::tuple<char, std::tuple<>, Tree> tuple;

  template <class A>
  void serialize(A& archive) {
    archive(step, phase, plain, vector, name, flags, lines, pairs, sides, set, map, table, choices,
            tuple);
  }
  bool operator==(const HostObject&) const = default;

  static HostObject sample() {
    return {.step = (std::int64_t{1} << 60) + 1,
            .phase = Phase::liquid,
            .plain = {7, {'a', 'b', 'c', 'd'}},
            .vector = {1, -2, 3},
            .name = std::string("with\0zero", 9),
            .flags = {true, false, true},
            .lines = {"", "second"},
            .pairs = {{true, 9}},
            .sides = {"lower", "upper"},
            .set = {3, 1, 3},
            .map = {{"none", {}}, {"some", {4, 5}}},
            .table = {{8, "eight"}, {2, std::nullopt}},
            .choices = {std::monostate(), 6, "six"},
            .tuple = std::tuple('t', std::tuple(), tree_of(3))};
  }
};

}  // namespace support
