#pragma once

#include <cstdint>

namespace haloark {
namespace detail {

struct PortionRule {
  enum class Kind : std::uint8_t { usual, even, by_writer, of_writer, range, all };

  Kind kind = Kind::usual;
  std::int64_t first = 0;  // an element or a writer
  std::int64_t count = 0;
};

}  // namespace detail

/// Which particles, or which elements of an array, a rank loads. The default is `by_writer` on the
/// number of ranks that wrote them, and `even` on any other.
class Portion {
 public:
  Portion() = default;

  /// As many on each rank, in the file's order.
  static Portion even() { return {Rule::even, 0, 0}; }
  /// All that some writers had: the ranks take consecutive writers, the first ones the remainder.
  static Portion by_writer() { return {Rule::by_writer, 0, 0}; }
  /// All that one writer had.
  static Portion of_writer(int writer) { return {Rule::of_writer, writer, 0}; }
  /// `count` of them from number `offset` on. Ranks may overlap, and a range may be empty.
  static Portion range(std::int64_t offset, std::int64_t count) {
    return {Rule::range, offset, count};
  }
  /// Every one of them.
  static Portion all() { return {Rule::all, 0, 0}; }

  // For haloark's own use.
  const detail::PortionRule& rule() const { return rule_; }

 private:
  using Rule = detail::PortionRule::Kind;

  Portion(Rule kind, std::int64_t first, std::int64_t count) : rule_{kind, first, count} {}

  detail::PortionRule rule_;
};

}  // namespace haloark
