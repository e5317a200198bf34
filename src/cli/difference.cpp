#include "cli/difference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "haloark/comm/detail/sums.hpp"

namespace haloark::cli {

constexpr Wide infinity = std::numeric_limits<Wide>::infinity();

Wide Difference::add(Wide x, Wide y) {
  if (std::isfinite(x)) squares_of_a += x * x;
  if (std::isfinite(y)) squares_of_b += y * y;
  if (x == y || (std::isnan(x) && std::isnan(y))) return 0;
  if (!std::isfinite(x) || !std::isfinite(y)) return worst = infinity;
  const Wide gap = std::abs(x - y);
  worst = std::max(worst, gap);
  return gap <= always_allowed ? 0 : gap / std::max({std::abs(x), std::abs(y), least_scale});
}

Wide Difference::add_numbers(const Elements& of_a, const Elements& of_b, std::int64_t count) {
  std::array<Wide, batch_size> xs;
  std::array<Wide, batch_size> ys;
  Wide relative = 0;
  for (std::int64_t done = 0; done < count; done += batch_size) {
    const std::int64_t size = std::min(batch_size, count - done);
    read_numbers(a.entry->element, of_a.data + done * of_a.stride + a.offset(), of_a.stride,
                 std::span(xs).first(size));
    read_numbers(b.entry->element, of_b.data + done * of_b.stride + b.offset(), of_b.stride,
                 std::span(ys).first(size));
    for (std::int64_t i = 0; i < size; ++i)
      relative = std::max(relative, add(xs[i], in_unit_of_a(ys[i])));
  }
  return relative;
}

Wide Difference::add_bytes(const Elements& of_a, const Elements& of_b, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    const bool same = std::memcmp(of_a.data + i * of_a.stride, of_b.data + i * of_b.stride,
                                  a.entry->element.bytes()) == 0;
    if (!same) return worst = infinity;
  }
  return 0;
}

void Difference::add(const Elements& of_a, const Elements& of_b, std::int64_t count, Match match) {
  const Wide relative =
      a.is_numeric() ? add_numbers(of_a, of_b, count) : add_bytes(of_a, of_b, count);
  worst_relative = std::max(worst_relative, relative);
  if (match == Match::certain) worst_certain = std::max(worst_certain, relative);
}

void combine_over_ranks(const Communicator& comm, std::span<Difference* const> differences) {
  std::vector<Wide> worst;
  std::vector<Wide> sums;
  for (const Difference* const own : differences) {
    worst.insert(worst.end(), {own->worst, own->worst_relative, own->worst_certain});
    sums.insert(sums.end(), {own->squares_of_a, own->squares_of_b});
  }
  reduce(comm, worst, MPI_MAX);
  reduce(comm, sums, MPI_SUM);
  for (std::size_t i = 0; Difference* const difference : differences) {
    difference->worst = worst[3 * i];
    difference->worst_relative = worst[3 * i + 1];
    difference->worst_certain = worst[3 * i + 2];
    difference->squares_of_a = sums[2 * i];
    difference->squares_of_b = sums[2 * i + 1];
    ++i;
  }
}

}  // namespace haloark::cli
