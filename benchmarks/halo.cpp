// One fill or accumulate of separate fields of doubles, with all 26 neighbours, on 2 ranks or
// on one that is its own neighbour.
#include <memory>
#include <string>

#include "cases.hpp"
#include "directions.hpp"
#include "particles.hpp"
#include "peers/peers.hpp"
#include "solo_floor.hpp"
#include "swap.hpp"

namespace bench {

using Field = Kokkos::View<double***>;

/// Between a box of a field and a dense buffer, in the order of the field's memory.
struct MoveBox {
  enum Action : std::uint8_t { pack, assign, add };

  Field field;
  Direction direction;
  double* buffer;
  Action action;

  KOKKOS_INLINE_FUNCTION void operator()(int cell) const {
    const int fast = on_host ? direction.extents[2] : direction.extents[0];
    const int along = cell % fast;
    const int j = cell / fast % direction.extents[1];
    const int across = cell / fast / direction.extents[1];
    const int i = on_host ? across : along;
    const int k = on_host ? along : across;
    double& value =
        action == pack
            ? field(direction.read[0] + i, direction.read[1] + j, direction.read[2] + k)
            : field(direction.written[0] + i, direction.written[1] + j, direction.written[2] + k);
    if (action == pack) {
      buffer[cell] = value;
    } else {
      value = action == add ? value + buffer[cell] : buffer[cell];
    }
  }
};

/// Counts the cells that are wrong after an exchange, and sets them as they were before it. A
/// cell's value is its wrapped global number. An accumulate starts with that in every copy of the
/// cell.
struct HaloOracle {
  Field field;
  int n;
  int width;
  int rank;
  int ranks;
  int number;
  bool accumulates;

  KOKKOS_INLINE_FUNCTION bool owns(int i) const { return i >= 0 && i < n; }
  KOKKOS_INLINE_FUNCTION int copies_of(int i) const { return i < width || i >= n - width ? 2 : 1; }

  KOKKOS_INLINE_FUNCTION void operator()(int cell, int& wrong) const {
    const int side = n + 2 * width;
    const int i = cell / side / side - width;
    const int j = cell / side % side - width;
    const int k = cell % side - width;
    const int plane = (i + (ranks + rank) * n) % (ranks * n);
    const double value = ((256.0 * number + plane) * 256 + (j + n) % n) * 256 + (k + n) % n;
    const int copies = copies_of(i) * copies_of(j) * copies_of(k);
    const bool owned = owns(i) && owns(j) && owns(k);
    double& stored = field(i + width, j + width, k + width);
    const bool right = accumulates ? !owned || stored == copies * value : stored == value;
    wrong += right ? 0 : 1;
    stored = owned || accumulates ? value : -1;
  }
};

class HaloExchange final : public Workload {
 public:
  HaloExchange(const Setup& setup, const HaloGrid& grid, int count)
      : ranks_(ranks_in(grid.comm)), grid_(grid), directions_(directions(grid)) {
    for (int i = 0; i < count; ++i) {
      fields_.emplace_back("field", grid.side(), grid.side(), grid.side());
      grid_.fields.push_back(fields_.back().data());
      list_.emplace_back(fields_.back());
    }
    if (setup.wants("haloark")) {
      halo_ = std::make_unique<haloark::Halo<3>>(
          exec_,
          haloark::Decomposition<3>::uniform(grid.comm, {ranks_ * grid.n, grid.n, grid.n},
                                             haloark::periodic),
          grid.width);
    }
    const Contender ours{"haloark", [this] { with_halo(); }};
    if (ranks_ == 1) {
      contenders = {{"floor", solo_exchange(grid_)}, ours};
      return;
    }
    if (setup.wants("unfused")) {
      swap_ = std::make_unique<Swap>(
          grid.comm, grid.peer,
          sizeof(double) * count * 6 * grid.width * grid.side() * grid.side());
    }
    const Contender separate{"unfused", [this] { unfused(); }};
    if (!on_host) {
      contenders = {separate, ours};
      return;
    }
    if (setup.wants("floor")) contenders.push_back({"floor", plain_exchange(grid_)});
    contenders.push_back(ours);
    if (setup.wants("subarrays")) contenders.push_back({"subarrays", subarray_exchange(grid_)});
    contenders.push_back(separate);
    add_peer_exchanges(contenders, setup, grid_);
  }

  void reset() override { check_and_reset(); }
  bool is_right() override { return check_and_reset() == 0; }

 private:
  int check_and_reset() const {
    int all_wrong = 0;
    for (int number = 0; const Field& field : fields_) {
      int wrong = 0;
      const HaloOracle oracle{field,  grid_.n,  grid_.width,      rank_in(grid_.comm),
                              ranks_, number++, grid_.accumulates};
      Kokkos::parallel_reduce("bench::check", field.size(), oracle, wrong);
      all_wrong += wrong;
    }
    return all_wrong;
  }

  void with_halo() {
    grid_.accumulates ? halo_->accumulate(list_) : halo_->fill(list_);
    exec_.fence();
  }

  /// Returns the end of what it has moved in the buffer.
  double* launch_each(bool remote, double* buffer, MoveBox::Action action) const {
    for (const Field& field : fields_) {
      for (const Direction& direction : directions_) {
        if (direction.remote != remote) continue;
        Kokkos::parallel_for("bench::box", direction.size(),
                             MoveBox{field, direction, buffer, action});
        Kokkos::fence();
        buffer += direction.size();
      }
    }
    return buffer;
  }

  void unfused() const {
    auto* const out = reinterpret_cast<double*>(swap_->out.data());
    double* const own = launch_each(true, out, MoveBox::pack);
    launch_each(false, own, MoveBox::pack);
    swap_->run(sizeof(double) * (own - out));
    const MoveBox::Action unpack = grid_.accumulates ? MoveBox::add : MoveBox::assign;
    launch_each(true, reinterpret_cast<double*>(swap_->in.data()), unpack);
    launch_each(false, own, unpack);
  }

  Exec exec_;
  int ranks_;
  HaloGrid grid_;
  std::vector<Direction> directions_;
  std::unique_ptr<haloark::Halo<3>> halo_;
  std::unique_ptr<Swap> swap_;
  std::vector<Field> fields_;
  std::vector<haloark::Field> list_;
};

void add_halo_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, int ranks, int n, int width, int fields,
                       bool accumulates) {
    cases.push_back({name, ranks, [=](const Setup& setup) {
                       const int peer = ranks - 1 - rank_in(setup.comm);
                       const HaloGrid grid{setup.comm, peer, n, width, accumulates, {}};
                       return std::make_unique<HaloExchange>(setup, grid, fields);
                     }});
  };
  for (int code = 0; code < 16; ++code) {
    const bool accumulates = code >= 8;
    const int n = code % 8 < 4 ? 32 : 128;
    const int width = code % 4 < 2 ? 1 : 2;
    const int fields = code % 2 == 0 ? 1 : 6;
    const std::string name = std::string(accumulates ? "acc_n" : "fill_n") + std::to_string(n) +
                             "_w" + std::to_string(width) + "_f" + std::to_string(fields);
    add(name, 2, n, width, fields, accumulates);
  }
  for (const bool accumulates : {false, true}) {
    for (const int n : {32, 128, 256}) {
      add(std::string(accumulates ? "solo_add_" : "solo_copy_").append(std::to_string(n)), 1, n, 1,
          solo_fields, accumulates);
    }
  }
}

}  // namespace bench
