#include <array>
#include <memory>

#include "directions.hpp"

namespace bench {
namespace {

class Subarrays {
 public:
  explicit Subarrays(const HaloGrid& grid) : grid_(grid), directions_(directions(grid)) {
    const std::array sizes{grid.side(), grid.side(), grid.side()};
    std::size_t cells = 0;
    for (const Direction& direction : directions_) {
      for (const int* start : {direction.read, direction.written}) {
        MPI_Datatype& type = types_.emplace_back();
        MPI_Type_create_subarray(3, sizes.data(), direction.extents, start, MPI_ORDER_C, MPI_DOUBLE,
                                 &type);
        MPI_Type_commit(&type);
      }
      cells += direction.size();
    }
    if (grid.accumulates) inbox_.resize(cells * grid.fields.size());
  }
  Subarrays(const Subarrays&) = delete;
  Subarrays& operator=(const Subarrays&) = delete;
  ~Subarrays() {
    for (MPI_Datatype& type : types_) MPI_Type_free(&type);
  }

  void exchange() {
    requests_.clear();
    double* in = inbox_.data();
    for (double* const field : grid_.fields) {
      for (int d = 0; const Direction& direction : directions_) {
        const int rank = direction.remote ? grid_.peer : 1 - grid_.peer;
        if (grid_.accumulates) {
          MPI_Irecv(in, direction.size(), MPI_DOUBLE, rank, d, grid_.comm,
                    &requests_.emplace_back());
          in += direction.size();
        } else {
          MPI_Irecv(field, 1, types_[2 * d + 1], rank, d, grid_.comm, &requests_.emplace_back());
        }
        MPI_Isend(field, 1, types_[2 * d], rank, d, grid_.comm, &requests_.emplace_back());
        ++d;
      }
    }
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    if (grid_.accumulates) add_inbox();
  }

 private:
  void add_inbox() const {
    const double* in = inbox_.data();
    const int side = grid_.side();
    for (double* const field : grid_.fields) {
      for (const auto& [extents, read, at, remote] : directions_) {
        for (int line = 0; line < extents[0] * extents[1]; ++line) {
          double* const row =
              field + ((at[0] + line / extents[1]) * side + at[1] + line % extents[1]) * side +
              at[2];
          for (int k = 0; k < extents[2]; ++k) row[k] += *in++;
        }
      }
    }
  }

  HaloGrid grid_;
  std::vector<Direction> directions_;
  std::vector<MPI_Datatype> types_;
  std::vector<MPI_Request> requests_;
  std::vector<double> inbox_;
};

}  // namespace

std::function<void()> subarray_exchange(const HaloGrid& grid) {
  return [subarrays = std::make_shared<Subarrays>(grid)] { subarrays->exchange(); };
}

}  // namespace bench
