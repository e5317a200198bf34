#include "cli/difference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "haloark/comm/sums.hpp"

namespace haloark::cli {

constexpr Wide infinity = std::numeric_limits<Wide>::infinity();

void Difference::add(Wide x, Wide y) {
  if (std::isfinite(x)) squares_of_a += x * x;
  if (std::isfinite(y)) squares_of_b += y * y;
  if (x == y || (std::isnan(x) && std::isnan(y))) return;
  if (!std::isfinite(x) || !std::isfinite(y)) {
    worst = worst_relative = infinity;
    return;
  }
  const Wide gap = std::abs(x - y);
  worst = std::max(worst, gap);
  if (gap <= always_allowed) return;
  worst_relative =
      std::max(worst_relative, gap / std::max({std::abs(x), std::abs(y), least_scale}));
}

void Difference::add(const Elements& of_a, const Elements& of_b, std::int64_t count) {
  if (!a.is_numeric()) {
    for (std::int64_t i = 0; i < count && worst == 0; ++i) {
      const bool same = std::memcmp(of_a.data + i * of_a.stride, of_b.data + i * of_b.stride,
                                    a.entry->element.bytes()) == 0;
      if (!same) worst = worst_relative = infinity;
    }
    return;
  }
  std::array<Wide, batch_size> xs;
  std::array<Wide, batch_size> ys;
  for (std::int64_t done = 0; done < count; done += batch_size) {
    const std::int64_t size = std::min(batch_size, count - done);
    read_numbers(a.entry->element, of_a.data + done * of_a.stride + a.offset(), of_a.stride,
                 std::span(xs).first(size));
    read_numbers(b.entry->element, of_b.data + done * of_b.stride + b.offset(), of_b.stride,
                 std::span(ys).first(size));
    for (std::int64_t i = 0; i < size; ++i) add(xs[i], ys[i]);
  }
}

void combine_over_ranks(const Communicator& comm, std::span<Difference> differences) {
  std::vector<Wide> worst;
  std::vector<Wide> sums;
  for (const Difference& own : differences) {
    worst.insert(worst.end(), {own.worst, own.worst_relative});
    sums.insert(sums.end(), {own.squares_of_a, own.squares_of_b});
  }
  reduce(comm, worst, MPI_MAX);
  reduce(comm, sums, MPI_SUM);
  for (std::size_t i = 0; Difference & difference : differences) {
    difference.worst = worst[i];
    difference.worst_relative = worst[i + 1];
    difference.squares_of_a = sums[i];
    difference.squares_of_b = sums[i + 1];
    i += 2;
  }
}

}  // namespace haloark::cli
