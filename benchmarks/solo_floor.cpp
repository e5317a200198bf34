// The fields are cubes, so either layout will do: i is the fastest index here, and k the slowest.
// No thread reads a cell that another writes.
#include "solo_floor.hpp"

#include <algorithm>
#include <utility>

#include "particles.hpp"

namespace bench {

/// The owned index that an index is a copy of, among `n` cells and their two ghosts.
KOKKOS_INLINE_FUNCTION int owner_of(int i, int n) {
  if (i == 0) return n;
  return i > n ? 1 : i;
}

/// The surface of a cube, numbered so that neighbouring threads share cache lines.
template <unsigned Side>
struct Surface {
  static constexpr unsigned inner = Side - 2;
  static constexpr unsigned in_planes = 2 * Side * Side;
  static constexpr unsigned in_rows = 2 * Side * inner;
  static constexpr unsigned size = in_planes + in_rows + 2 * inner * inner;

  KOKKOS_INLINE_FUNCTION explicit Surface(unsigned cell) {
    if (cell < in_planes) {
      i = cell % Side;
      j = cell / Side % Side;
      k = cell / (Side * Side) * (Side - 1);
    } else if (cell < in_planes + in_rows) {
      cell -= in_planes;
      i = cell % Side;
      j = cell / Side % 2 * (Side - 1);
      k = cell / (2 * Side) + 1;
    } else {
      cell -= in_planes + in_rows;
      i = cell % 2 * (Side - 1);
      j = cell / 2 % inner + 1;
      k = cell / (2 * inner) + 1;
    }
  }

  int i;
  int j;
  int k;
};

/// For a GPU: a thread for each cell that changes, which serves all the fields F. It loads before
/// it stores, so that its loads are in flight together.
template <int N, bool Adds, int... F>
struct ExchangeCell {
  static constexpr int row = N + 2;
  static constexpr int plane = row * row;
  using Cell = Surface<Adds ? N : N + 2>;

  double* fields[sizeof...(F)];

  /// How far an owned index is from its ghost, or 0 if it has none.
  KOKKOS_INLINE_FUNCTION static int to_ghost(int owned) {
    if (owned == 0) return N;
    return owned == N - 1 ? -N : 0;
  }

  KOKKOS_INLINE_FUNCTION void copy(const Cell& at) const {
    const int from = owner_of(at.i, N) + row * owner_of(at.j, N) + plane * owner_of(at.k, N);
    const double values[] = {fields[F][from]...};
    ((fields[F][at.i + row * at.j + plane * at.k] = values[F]), ...);
  }

  KOKKOS_INLINE_FUNCTION void add(const Cell& at) const {
    const int to = at.i + 1 + row * (at.j + 1) + plane * (at.k + 1);
    const int di = to_ghost(at.i);
    const int dj = row * to_ghost(at.j);
    const int dk = plane * to_ghost(at.k);
    // Every cell has the ghost across all its faces. Only edges and corners have more.
    double sums[] = {(fields[F][to] + fields[F][to + di + dj + dk])...};
    if (di != 0 && dj + dk != 0) ((sums[F] += fields[F][to + di] + fields[F][to + dj + dk]), ...);
    if (dj != 0 && dk != 0) {
      ((sums[F] += fields[F][to + dj] + fields[F][to + dk + di]), ...);
      if (di != 0) ((sums[F] += fields[F][to + dk] + fields[F][to + di + dj]), ...);
    }
    ((fields[F][to] = sums[F]), ...);
  }

  KOKKOS_INLINE_FUNCTION void operator()(int cell) const {
    Adds ? add(Cell(cell)) : copy(Cell(cell));
  }
};

/// For a host: a task for each owned plane of each field, which moves whole rows where it can.
template <int N, bool Adds>
struct ExchangePlane {
  static constexpr int row = N + 2;
  static constexpr int plane = row * row;

  double* const* fields;

  static void ends(double* owned, double* ghost) {
    if constexpr (Adds) {
      owned[1] += ghost[N + 1];
      owned[N] += ghost[0];
    } else {
      ghost[0] = owned[N];
      ghost[N + 1] = owned[1];
    }
  }

  static void add_row(double* __restrict owned, double* __restrict ghost) {
    for (int i = 1; i <= N; ++i) owned[i] += ghost[i];
    ends(owned, ghost);
  }

  /// GCC would expand a copy of known length into a slower string instruction.
  static void copy(double* to, const double* from, int count) {
    const volatile int unknown = count;
    std::copy_n(from, int{unknown}, to);
  }

  void operator()(int task) const {
    const int k = task % N + 1;
    double* const cells = fields[task / N] + k * plane;
    double* const ghost_plane = k == 1 ? cells + N * plane : cells - k * plane;
    const bool is_face = k == 1 || k == N;
    for (int j = 1; j <= N; ++j) ends(cells + j * row, cells + j * row);
    if constexpr (Adds) {
      add_row(cells + N * row, cells);
      add_row(cells + row, cells + (N + 1) * row);
      for (int j = 0; is_face && j < row; ++j)
        add_row(cells + owner_of(j, N) * row, ghost_plane + j * row);
    } else {
      copy(cells, cells + N * row, row);
      copy(cells + (N + 1) * row, cells + row, row);
      if (is_face) copy(ghost_plane, cells, plane);
    }
  }
};

template <int N, bool Adds, int... F>
void exchange_alone(const Exec& exec, double* const* fields,
                    std::integer_sequence<int, F...> /*numbers*/) {
  if constexpr (on_host) {
    const Kokkos::RangePolicy<Exec> tasks(exec, 0, solo_fields * N);
    Kokkos::parallel_for("bench::planes", tasks, ExchangePlane<N, Adds>{fields});
  } else {
    using Kernel = ExchangeCell<N, Adds, F...>;
    const Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>> cells(exec, 0, int{Kernel::Cell::size});
    Kokkos::parallel_for("bench::cells", cells, Kernel{{fields[F]...}});
  }
  exec.fence();
}

template <int N>
std::function<void()> solo_exchange_for(const HaloGrid& grid) {
  return [exec = Exec(), fields = grid.fields, adds = grid.accumulates] {
    const std::make_integer_sequence<int, solo_fields> numbers;
    adds ? exchange_alone<N, true>(exec, fields.data(), numbers)
         : exchange_alone<N, false>(exec, fields.data(), numbers);
  };
}

std::function<void()> solo_exchange(const HaloGrid& grid) {
  if (grid.n == 32) return solo_exchange_for<32>(grid);
  return grid.n == 128 ? solo_exchange_for<128>(grid) : solo_exchange_for<256>(grid);
}

}  // namespace bench
