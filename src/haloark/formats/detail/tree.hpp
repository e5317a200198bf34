#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "haloark/io/detail/numbers.hpp"

// What an HDF5 or ADIOS file holds, but for the elements of its arrays.
namespace haloark::detail {

/// Slowest axis first.
using Shape = std::vector<std::int64_t>;

/// An attribute's value: numbers of one type, or strings.
struct Datum {
  template <class T>
  static Datum list(const std::vector<T>& numbers) {
    const auto bytes = std::as_bytes(std::span(numbers));
    return {element_type<T>(), {bytes.begin(), bytes.end()}, {}, true};
  }
  template <class T>
  static Datum number(T number) {
    Datum single = list(std::vector{number});
    single.is_list = false;
    return single;
  }
  static Datum text(const std::string& text) { return {{}, {}, {text}, false}; }

  bool is_text() const { return type.number == Number::opaque; }
  std::size_t size() const { return is_text() ? texts.size() : bytes.size() / type.bytes(); }
  std::vector<Wide> numbers() const;

  ElementType type;
  std::vector<std::byte> bytes;
  std::vector<std::string> texts;
  bool is_list = false;
};

/// A group or an array.
struct Node {
  std::map<std::string, Datum> attributes{};
  std::optional<Shape> shape{};  // of an array
  ElementType type{};            // opaque if its elements are not plain numbers

  // Real files have single values for lists, and the reverse, so these take either.
  std::vector<Wide> numbers(const std::string& key) const;
  Wide number(const std::string& key, Wide otherwise) const;
  std::vector<std::string> texts(const std::string& key) const;
  /// Empty if there is none.
  std::string text(const std::string& key) const;
};

/// Nodes by paths like "/data/1/meshes". The root's path is empty.
class Tree {
 public:
  /// Makes it, and the groups above it, if need be.
  Node& operator[](const std::string& path);
  const Node* find(const std::string& path) const;
  /// The names of a node's children, sorted.
  std::vector<std::string> children(const std::string& path) const;
  const std::map<std::string, Node>& nodes() const { return nodes_; }

  /// Counts the bytes in all of its arrays.
  std::int64_t bytes() const;

 private:
  std::map<std::string, Node> nodes_{{"", {}}};
};

/// Gives the path with one slash before each name, and none after.
std::string clean_path(const std::string& path);

std::int64_t elements_in(const Shape& shape);

}  // namespace haloark::detail
