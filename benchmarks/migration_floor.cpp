#include "migration_floor.hpp"

#include <algorithm>
#include <bit>

namespace bench {
namespace {

using Pair = double __attribute__((vector_size(16)));
using Bits = std::uint64_t __attribute__((vector_size(16)));

constexpr std::size_t ahead = 16;

double wrapped(double x, double period) {
  if (x >= period) return x - period;
  return x < 0 ? x + period : x;
}

}  // namespace

PlainMigration::PlainMigration(MPI_Comm comm, int rank, std::size_t capacity)
    : comm_(comm), rank_(rank), holes_(capacity + ahead), out_(capacity), in_(capacity) {}

// Leavers are found 64 at a time, without branches. Their positions are packed while in cache, and
// their other attributes a little later, once those have been prefetched.
std::size_t PlainMigration::find_and_pack(Arrays arrays, std::size_t count) {
  const auto [x, p, q, id] = arrays;
  std::uint32_t* const holes = holes_.data();
  Particle* const out = out_.data();
  const double lo = rank_;
  std::size_t found = 0;
  std::size_t packed = 0;
  const auto pack_until = [&](std::size_t end) {
    for (; packed < end; ++packed) {
      out[packed].p = arrays.p[holes[packed]];
      out[packed].q = arrays.q[holes[packed]];
      out[packed].id = arrays.id[holes[packed]];
    }
  };
  for (std::size_t first = 0; first < count; first += 64) {
    const std::size_t size = std::min<std::size_t>(64, count - first);
    Bits bits{1, 2};
    Bits masks{};
    for (std::size_t j = 0; j < size; j += 2) {  // the arrays have room beyond an odd count
      const Triple* const two = x + first + j;
      __builtin_prefetch(two + 96);
      const Pair along{two[0][0], two[1][0]};
      const Pair y{two[0][1], two[1][1]};
      const Pair z{two[0][2], two[1][2]};
      const auto as_bits = [](auto comparison) { return reinterpret_cast<Bits>(comparison); };
      masks |= bits & (as_bits(along < lo) | as_bits(along >= lo + 1) | as_bits(y < 0) |
                       as_bits(y >= 1) | as_bits(z < 0) | as_bits(z >= 1));
      bits <<= 2U;
    }
    std::uint64_t mask = (masks[0] | masks[1]) & ~std::uint64_t{0} >> (64 - size);
    for (; mask != 0; mask &= mask - 1) {
      const std::size_t i = first + std::countr_zero(mask);
      const Triple at{wrapped(x[i][0], 2), wrapped(x[i][1], 1), wrapped(x[i][2], 1)};
      if (static_cast<int>(at[0]) == rank_) {
        x[i] = at;
        continue;
      }
      __builtin_prefetch(p + i);
      __builtin_prefetch(q + i);
      __builtin_prefetch(id + i);
      out[found].x = at;
      holes[found++] = i;
    }
    pack_until(found - std::min(found, ahead));
  }
  pack_until(found);
  return found;
}

std::size_t PlainMigration::swap(std::size_t sent) {
  MPI_Status status;
  MPI_Sendrecv(out_.data(), static_cast<int>(8 * sent), MPI_DOUBLE, 1 - rank_, 0, in_.data(),
               static_cast<int>(8 * in_.size()), MPI_DOUBLE, 1 - rank_, 0, comm_, &status);
  int words = 0;
  MPI_Get_count(&status, MPI_DOUBLE, &words);
  return words / 8;
}

// A struct is one cache line, so a leaver is packed as soon as it is found.
std::size_t PlainMigration::run(Particle* particles, std::size_t count) {
  std::uint32_t* const holes = holes_.data();
  Particle* const out = out_.data();
  const double lo = rank_;
  std::size_t sent = 0;
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t mask = 0;
    for (std::size_t j = 0; j < std::min<std::size_t>(64, count - first); ++j) {
      __builtin_prefetch(particles + first + j + 96);
      const Triple& x = particles[first + j].x;
      const auto outside = [](double at, double from) {
        return std::uint64_t{at < from} | std::uint64_t{at >= from + 1};
      };
      mask |= (outside(x[0], lo) | outside(x[1], 0) | outside(x[2], 0)) << j;
    }
    for (; mask != 0; mask &= mask - 1) {
      const std::size_t i = first + std::countr_zero(mask);
      const Triple& x = particles[i].x;
      const Triple at{wrapped(x[0], 2), wrapped(x[1], 1), wrapped(x[2], 1)};
      if (static_cast<int>(at[0]) == rank_) {
        particles[i].x = at;
        continue;
      }
      out[sent] = particles[i];
      out[sent].x = at;
      holes[sent++] = i;
    }
  }
  const std::size_t arrived = swap(sent);
  for (std::size_t k = 0; k < arrived; ++k) {
    __builtin_prefetch(particles + holes[k + ahead], 1);
    particles[k < sent ? holes[k] : count++] = in_[k];
  }
  for (std::size_t k = sent; k-- > arrived;) particles[holes[k]] = particles[--count];
  return count;
}

std::size_t PlainMigration::run(const Arrays& arrays, std::size_t count) {
  const std::size_t sent = find_and_pack(arrays, count);
  const std::size_t arrived = swap(sent);

  const auto [x, p, q, id] = arrays;
  const std::uint32_t* const holes = holes_.data();
  const Particle* const in = in_.data();
  for (std::size_t k = 0; k < arrived; ++k) {
    const std::size_t later = holes[k + ahead];
    __builtin_prefetch(x + later, 1);
    __builtin_prefetch(p + later, 1);
    __builtin_prefetch(q + later, 1);
    __builtin_prefetch(id + later, 1);
    const std::size_t i = k < sent ? holes[k] : count++;
    x[i] = in[k].x;
    p[i] = in[k].p;
    q[i] = in[k].q;
    id[i] = in[k].id;
  }
  for (std::size_t k = sent; k-- > arrived;) {
    const std::size_t i = holes[k];
    --count;
    x[i] = x[count];
    p[i] = p[count];
    q[i] = q[count];
    id[i] = id[count];
  }
  return count;
}

}  // namespace bench
