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
  ElementType type{};            // opaque unless they are numbers; a complex one has two components
  int step = 0;                  // which of an ADIOS variable's versions it is

  // These are for writers, and all but the first for HDF5 alone.
  std::optional<std::int64_t> written{};  // elements, if this save writes only some
  bool grows = false;  // it is there in each save, and an array's first axis lengthens
  std::optional<Datum> last_rows{};  // of an array that grows; they come with the attributes
  bool takes_over = false;           // the array that has its path, which becomes its first row
  std::string link{};                // the path that it stands for
  bool keeps_order = false;          // of its children's creation

  bool is_sparse() const { return written && !grows; }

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
  /// Removes it, and all beneath it.
  void erase(const std::string& path);
  /// The names of a node's children, sorted.
  std::vector<std::string> children(const std::string& path) const;
  const std::map<std::string, Node>& nodes() const { return nodes_; }

  /// Counts the bytes that a save writes into its arrays.
  std::int64_t bytes() const;

 private:
  std::map<std::string, Node> nodes_{{"", {}}};
};

/// Whether the path `inner` is `outer`, or beneath it.
inline bool is_within(const std::string& inner, const std::string& outer) {
  return inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '/');
}

/// Gives the path with one slash before each name, and none after.
std::string clean_path(const std::string& path);

std::int64_t elements_in(const Shape& shape);

}  // namespace haloark::detail
