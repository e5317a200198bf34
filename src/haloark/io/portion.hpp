#pragma once

#include <cstdint>
#include <tuple>

namespace haloark {
namespace detail {

enum class PortionRule : std::uint8_t { usual, even, by_writer, of_writer, range, all };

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
  auto rule() const { return std::tuple(rule_, first_, count_); }

 private:
  using Rule = detail::PortionRule;

  Portion(Rule rule, std::int64_t first, std::int64_t count)
      : rule_(rule), first_(first), count_(count) {}

  Rule rule_ = Rule::usual;
  std::int64_t first_ = 0;  // an element or a writer
  std::int64_t count_ = 0;
};

}  // namespace haloark
