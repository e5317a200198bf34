// Each rank has up to 32,768 blocks of 4^3 cells, and one View for all of them. The block is its
// fastest index, so that the memory of every block lies among that of all the others.
#include <memory>
#include <string>

#include "cases.hpp"
#include "file_workloads.hpp"
#include "particles.hpp"

namespace bench {

/// Counts the values that are not their cell's wrapped global number, and sets them to `factor`
/// times that.
struct NumberCells {
  static constexpr int block = 4;
  static constexpr int side = block + 2;

  Kokkos::View<double****, Kokkos::LayoutLeft> view;
  int per_side;
  int rank;
  int ranks;
  bool with_ghosts;
  double factor;

  KOKKOS_INLINE_FUNCTION static bool owns(int i) { return i > 0 && i <= block; }
  KOKKOS_INLINE_FUNCTION static int global(int number, int i, int blocks) {
    return ((number + blocks) * block + i - 1) % (blocks * block);
  }

  KOKKOS_INLINE_FUNCTION void operator()(int number, int& wrong) const {
    for (int element = 0; element < side * side * side; ++element) {
      const int i = element % side;
      const int j = element / side % side;
      const int k = element / side / side;
      if (!with_ghosts && !(owns(i) && owns(j) && owns(k))) continue;
      const double plane =
          1 + global(number / per_side / per_side + rank * per_side, k, ranks * per_side);
      const double value = (256 * plane + global(number / per_side % per_side, j, per_side)) * 256 +
                           global(number % per_side, i, per_side);
      wrong += view(number, i, j, k) == value ? 0 : 1;
      view(number, i, j, k) = factor * value;
    }
  }
};

class ManyBlocks final : public Payload {
 public:
  ManyBlocks(MPI_Comm comm, int per_side)
      : comm_(comm),
        per_side_(per_side),
        view_("blocks", per_side * per_side * per_side, NumberCells::side, NumberCells::side,
              NumberCells::side) {
    for (int number = 0; number < per_side * per_side * per_side; ++number) {
      const haloark::Index<3> at{number % per_side, number / per_side % per_side,
                                 number / per_side / per_side + rank_in(comm) * per_side};
      boxes_.push_back(
          {NumberCells::block * at, NumberCells::block * (at + haloark::Index<3>::filled(1))});
    }
    plan();
  }

  void plan() {
    const std::int64_t cells = std::int64_t{per_side_} * NumberCells::block;
    halo_.reset();
    halo_ = std::make_unique<haloark::Halo<3>>(
        Exec(),
        haloark::Decomposition<3>::from_boxes(comm_, {cells, cells, cells * ranks_in(comm_)},
                                              haloark::periodic, boxes_),
        1);
  }
  void exchange() const {
    halo_->fill(field());
    Exec().fence();
  }
  haloark::Record record() const { return haloark::field("blocks", *halo_, field()); }

  void fill() override {
    spoil();
    number(false, 1);
  }
  void spoil() override { number(true, -1); }
  bool is_filled() const override { return number(false, 1) == 0; }
  bool has_ghosts() const { return number(true, 1) == 0; }

 private:
  haloark::Field field() const {
    using haloark::Axis;
    return {view_, {.axes = {Axis::block, Axis::x, Axis::y, Axis::z}}};
  }

  int number(bool with_ghosts, double factor) const {
    int wrong = 0;
    Kokkos::parallel_reduce(
        "bench::number", view_.extent(0),
        NumberCells{view_, per_side_, rank_in(comm_), ranks_in(comm_), with_ghosts, factor}, wrong);
    return wrong;
  }

  MPI_Comm comm_;
  int per_side_;
  Kokkos::View<double****, Kokkos::LayoutLeft> view_;
  std::vector<haloark::Box<3>> boxes_;
  std::unique_ptr<haloark::Halo<3>> halo_;
};

class FirstFill final : public Workload {
 public:
  FirstFill(const Setup& setup, int per_side) : blocks_(setup.comm, per_side) {
    contenders = {{"haloark", [this] {
                     blocks_.plan();
                     blocks_.exchange();
                   }}};
  }

  void reset() override { blocks_.fill(); }
  bool is_right() override { return blocks_.has_ghosts(); }

 private:
  ManyBlocks blocks_;
};

void add_many_block_cases(std::vector<Case>& cases, const Options& options) {
  for (const int per_side : {4, 16, 32}) {
    const std::string count = std::to_string(per_side * per_side * per_side);
    const auto keepers = [per_side](MPI_Comm comm) -> std::vector<Keeper> {
      const auto blocks = std::make_shared<ManyBlocks>(comm, per_side);
      return {{"haloark", blocks,
               [=](const auto& path) { haloark::save(Exec(), comm, path, blocks->record()); },
               [=](const auto& path) { haloark::load(Exec(), comm, path, blocks->record()); }}};
    };
    cases.push_back({"many_plan_" + count, 2, [=](const Setup& setup) {
                       return std::make_unique<FirstFill>(setup, per_side);
                     }});
    cases.push_back({"many_save_" + count, 2, [=](const Setup& setup) {
                       return writing({setup.comm, options.folder, ".hark"}, keepers(setup.comm));
                     }});
    cases.push_back({"many_load_" + count, 2, [=](const Setup& setup) {
                       return reading({setup.comm, options.folder, ".hark"}, keepers(setup.comm));
                     }});
  }
}

}  // namespace bench
