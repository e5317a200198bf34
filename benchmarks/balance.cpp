// One balance of the particles in the cubes.
#include <cstdlib>
#include <optional>

#include "cases.hpp"
#include "cloud.hpp"

namespace bench {

/// A particle's start, or that squeezed into the lower three quarters of the domain.
KOKKOS_INLINE_FUNCTION Vec3 place_of(std::int64_t id, int ranks, bool squeezed) {
  const Vec3 start = start_of(id, ranks);
  return {start[0], start[1], squeezed ? 0.75 * start[2] : start[2]};
}

struct Place {
  Kokkos::View<Vec3*> x;
  int rank;
  int ranks;
  bool squeezed;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    x(i) = place_of(i * ranks + rank, ranks, squeezed);
  }
};

struct CountInBox {
  haloark::Box<3> box;
  int ranks;
  bool squeezed;

  KOKKOS_INLINE_FUNCTION static bool is_within(double x, std::int64_t lo, std::int64_t hi) {
    const auto cell = static_cast<std::int64_t>(x * Cubes::side);
    return cell >= lo && cell < hi;
  }

  KOKKOS_INLINE_FUNCTION void operator()(int id, int& count) const {
    const Vec3 at = place_of(id, ranks, squeezed);
    if (is_within(at[0], box.lo[0], box.hi[0]) && is_within(at[1], box.lo[1], box.hi[1]) &&
        is_within(at[2], box.lo[2], box.hi[2])) {
      ++count;
    }
  }
};

class Balance final : public Workload {
 public:
  explicit Balance(const Setup& setup)
      : cubes_(setup.comm, Cubes::side),
        grid_(decomposition_of(cubes_)),
        size_(cloud_size(setup)),
        x_("position", size_) {
    contenders = {{"haloark", [this] { balance(); }}};
  }

  void reset() override { place(false); }

  /// The cubes are an answer for even particles, so only squeezed ones show that it looks at them.
  bool is_right() override {
    if (!is_even(false)) return false;
    place(true);
    contenders.front().run();
    const bool right = is_even(true);
    place(false);
    return right;
  }

 private:
  void place(bool squeezed) {
    Kokkos::parallel_for("bench::place", size_, Place{x_, cubes_.rank, cubes_.ranks, squeezed});
    Kokkos::fence();
    balanced_.reset();
  }

  void balance() {
    balanced_ = haloark::balance(exec_, grid_, domain_of(cubes_), size_, x_);
    exec_.fence();
  }

  /// Whether each rank's new block has its share, to within less than a plane of cells.
  bool is_even(bool squeezed) const {
    if (!balanced_) return false;
    const int all = size_ * cubes_.ranks;
    int total = 0;
    for (int rank = 0; rank < cubes_.ranks; ++rank) {
      int count = 0;
      const CountInBox kernel{balanced_->blocks_of(rank).at(0), cubes_.ranks, squeezed};
      Kokkos::parallel_reduce("bench::count", all, kernel, count);
      if (std::abs(count - size_) > size_ / 100) return false;
      total += count;
    }
    return total == all;
  }

  Exec exec_;
  Cubes cubes_;
  haloark::Decomposition<3> grid_;
  int size_;
  Kokkos::View<Vec3*> x_;
  std::optional<haloark::Decomposition<3>> balanced_;
};

void add_balance_case(std::vector<Case>& cases) {
  cases.push_back(
      {"balance_1e6", 2, [](const Setup& setup) { return std::make_unique<Balance>(setup); }});
}

}  // namespace bench
