#include <array>
#include <cstring>
#include <memory>

#include "halo_grid.hpp"

namespace bench {
namespace {

// Whole planes travel, ghosts and all, so packing and unpacking are contiguous.
template <int N, int W>
class Plain {
 public:
  explicit Plain(const HaloGrid& grid)
      : fields_(grid.fields), out_(2 * slab * fields_.size()), in_(out_.size()) {
    const auto count = static_cast<int>(out_.size());
    MPI_Recv_init(in_.data(), count, MPI_DOUBLE, grid.peer, 0, grid.comm, requests_.data());
    MPI_Send_init(out_.data(), count, MPI_DOUBLE, grid.peer, 0, grid.comm, &requests_[1]);
  }
  Plain(const Plain&) = delete;
  Plain& operator=(const Plain&) = delete;
  ~Plain() {
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
  }

  void fill() {
    for (double* out = out_.data(); double* const field : fields_) {
      for (const int first : {W, N}) {
        for (int i = first; i < first + W; ++i) wrap(field + i * plane);
        out = copy<slab>(out, field + first * plane);
      }
    }
    MPI_Startall(2, requests_.data());
    for (double* const field : fields_) {
      for (int i = 2 * W; i < N; ++i) wrap(field + i * plane);
    }
    MPI_Waitall(2, requests_.data(), MPI_STATUSES_IGNORE);
    for (const double* in = in_.data(); double* const field : fields_) {
      copy<slab>(field + (N + W) * plane, in);
      copy<slab>(field, in + slab);
      in += 2 * slab;
    }
  }

  /// It is free to change the ghosts.
  void accumulate() {
    for (double* out = out_.data(); double* const field : fields_) {
      for (const int first : {0, N + W}) out = copy<slab>(out, field + first * plane);
    }
    MPI_Startall(2, requests_.data());
    for (double* const field : fields_) {
      for (int i = 2 * W; i < N; ++i) fold(field + i * plane);
    }
    MPI_Waitall(2, requests_.data(), MPI_STATUSES_IGNORE);
    for (const double* in = in_.data(); double* const field : fields_) {
      for (const int first : {N, W}) {
        add<slab>(field + first * plane, in);
        for (int i = first; i < first + W; ++i) fold(field + i * plane);
        in += slab;
      }
    }
  }

 private:
  static constexpr int row = N + 2 * W;
  static constexpr int plane = row * row;
  static constexpr int slab = W * plane;

  template <int Count>
  static double* copy(double* to, const double* from) {
    // GCC would expand a long copy of known length into a slower string instruction.
    std::size_t bytes = Count * sizeof(double);
    if constexpr (Count > W) asm("" : "+r"(bytes));
    std::memcpy(to, from, bytes);
    return to + Count;
  }

  template <int Count>
  static void add(double* __restrict to, const double* __restrict from) {
    for (int i = 0; i < Count; ++i) to[i] += from[i];
  }

  /// Both ends of a row in one sweep, so that each cache line is visited once.
  static void wrap(double* cells) {
    for (double* line = cells + W * row; line < cells + (N + W) * row; line += row) {
      copy<W>(line, line + N);
      copy<W>(line + N + W, line + W);
    }
    copy<W * row>(cells, cells + N * row);
    copy<W * row>(cells + (N + W) * row, cells + W * row);
  }

  static void fold(double* cells) {
    add<W * row>(cells + N * row, cells);
    add<W * row>(cells + W * row, cells + (N + W) * row);
    for (double* line = cells + W * row; line < cells + (N + W) * row; line += row) {
      add<W>(line + N, line);
      add<W>(line + W, line + N + W);
    }
  }

  std::vector<double*> fields_;
  std::vector<double> out_;
  std::vector<double> in_;
  std::array<MPI_Request, 2> requests_{};
};

template <int N, int W>
std::function<void()> exchange_for(const HaloGrid& grid) {
  const auto plain = std::make_shared<Plain<N, W>>(grid);
  if (grid.accumulates) return [plain] { plain->accumulate(); };
  return [plain] { plain->fill(); };
}

}  // namespace

std::function<void()> plain_exchange(const HaloGrid& grid) {
  if (grid.n == 32) return grid.width == 1 ? exchange_for<32, 1>(grid) : exchange_for<32, 2>(grid);
  return grid.width == 1 ? exchange_for<128, 1>(grid) : exchange_for<128, 2>(grid);
}

}  // namespace bench
