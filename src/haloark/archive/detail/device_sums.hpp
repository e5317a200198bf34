#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "haloark/archive/detail/combine.hpp"
#include "haloark/archive/detail/device_words.hpp"
#include "haloark/archive/detail/word_index.hpp"

// How a device's thread combines the terms of one scalar.
namespace haloark::detail {

/// Holds a scalar of any type, as bits, while terms are combined with it.
class RunningSum {
 public:
  HALOARK_INLINE explicit RunningSum(const DeviceCopy& copy) : copy_(copy) {}

  HALOARK_INLINE void add(const std::byte* term, bool negated) {
    std::uint64_t bits = 0;
    with_unsigned<Add>(copy_.word_bytes,
                       [&](auto rule) { bits = load_word<typename decltype(rule)::Scalar>(term); });
    if (negated) bits = negative_of(bits);
    if (terms_++ == 0) {
      bits_ = bits;
      return;
    }
    with_rule(copy_, [&](auto rule) {
      using Scalar = typename decltype(rule)::Scalar;
      keep(rule.of(as<Scalar>(bits_), as<Scalar>(bits)));
    });
  }

  HALOARK_INLINE void take_mean() {
    with_floating<Add>(copy_.word_bytes, [&](auto rule) {
      using Scalar = typename decltype(rule)::Scalar;
      keep(as<Scalar>(bits_) / static_cast<Scalar>(terms_));
    });
  }

  HALOARK_INLINE void store(std::byte* to, bool negated) const {
    const std::uint64_t bits = negated ? negative_of(bits_) : bits_;
    with_unsigned<Add>(copy_.word_bytes, [&](auto rule) {
      store_word(to, static_cast<typename decltype(rule)::Scalar>(bits));
    });
  }

 private:
  template <class Scalar>
  HALOARK_INLINE static Scalar as(std::uint64_t bits) {
    Scalar value;
    ::memcpy(&value, &bits, sizeof value);
    return value;
  }

  template <class Scalar>
  HALOARK_INLINE void keep(Scalar value) {
    ::memcpy(&bits_, &value, sizeof value);
  }

  HALOARK_INLINE std::uint64_t negative_of(std::uint64_t bits) const {
    const std::uint64_t sign = std::uint64_t{1} << (8U * copy_.word_bytes - 1);
    return copy_.number == Number::floating ? bits ^ sign : 0 - bits;
  }

  const DeviceCopy& copy_;
  std::uint64_t bits_ = 0;
  std::uint32_t terms_ = 0;
};

/// Combines all the terms of a word; `copy` is the last. In a listed sum, the thread at a row's
/// first entry takes its others too.
template <class Table>
HALOARK_INLINE void sum_word(const Table& table, std::uint32_t last, const DeviceCopy& copy,
                             std::uint32_t word) {
  const WordIndex<max_rank> index(copy, word);
  const std::uint32_t first = last - copy.earlier_terms;
  const bool is_listed = copy.to_list != nullptr;
  const std::int64_t start = is_listed ? index.row(copy) : first;
  const std::uint64_t row = is_listed ? entry_of(copy, copy.to_list, start) : 0;
  if (is_listed && (start > 0 || copy.has_earlier_entries) &&
      entry_of(copy, copy.to_list, start - 1) == row)
    return;

  const auto for_each_term = [&](const auto& visit) {
    HALOARK_NO_UNROLL
    for (std::int64_t k = start;
         is_listed ? k < copy.entries && entry_of(copy, copy.to_list, k) == row : k <= last; ++k) {
      const std::uint64_t source = is_listed ? entry_of(copy, copy.from_list, k) : 0;
      const DeviceCopy& term =
          table[is_listed ? term_with(source, table, first, last) : static_cast<std::uint32_t>(k)];
      visit(term, term.from + index.offset(term.from_steps, copy.word_bytes) +
                      from_offset(term, index.row(copy), source));
    }
  };
  std::byte* const to = copy.to + index.offset(copy.to_steps, copy.word_bytes) +
                        to_offset(copy, index.row(copy), row);
  RunningSum sum(copy);
  if (!copy.syncs && copy.combine != Combine::replace) sum.add(to, false);
  for_each_term(
      [&](const DeviceCopy& term, const std::byte* from) { sum.add(from, term.negated); });
  if (!copy.syncs) return sum.store(to, false);

  if (copy.combine == Combine::mean) sum.take_mean();
  for_each_term([&](const DeviceCopy& term, const std::byte* from) {
    if (term.is_holder) sum.store(const_cast<std::byte*>(from), term.negated);
  });
}

}  // namespace haloark::detail
