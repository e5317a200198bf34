// One fill or accumulate of separate fields of doubles, with all 26 neighbours, on 2 ranks.
#include <string>

#include "cases.hpp"
#include "directions.hpp"
#include "particles.hpp"
#include "peers/peers.hpp"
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
    const int* const start = action == pack ? direction.read : direction.written;
    int at[3];
    for (int step = 0, rest = cell; step < 3; ++step) {
      const int axis = on_host ? 2 - step : step;
      at[axis] = start[axis] + rest % direction.extents[axis];
      rest /= direction.extents[axis];
    }
    double& value = field(at[0], at[1], at[2]);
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

  KOKKOS_INLINE_FUNCTION void operator()(int cell, int& wrong) const {
    const int side = n + 2 * width;
    const int at[] = {cell / side / side, cell / side % side, cell % side};
    double value = number;
    int copies = 1;
    bool owned = true;
    for (int axis = 0; axis < 3; ++axis) {
      const int i = at[axis] - width;
      value = 256 * value + (axis == 0 ? (i + (ranks + rank) * n) % (ranks * n) : (i + n) % n);
      copies *= i < width || i >= n - width ? 2 : 1;
      owned &= i >= 0 && i < n;
    }
    double& stored = field(at[0], at[1], at[2]);
    const bool right = accumulates ? !owned || stored == copies * value : stored == value;
    wrong += right ? 0 : 1;
    stored = owned || accumulates ? value : -1;
  }
};

class HaloExchange final : public Workload {
 public:
  HaloExchange(const HaloGrid& grid, int count, int ranks)
      : ranks_(ranks),
        grid_(grid),
        directions_(directions(grid)),
        halo_(exec_,
              haloark::Decomposition<3>::uniform(grid.comm, {ranks * grid.n, grid.n, grid.n},
                                                 haloark::periodic),
              grid.width),
        swap_(grid.comm, grid.peer,
              sizeof(double) * count * 6 * grid.width * grid.side() * grid.side()) {
    for (int i = 0; i < count; ++i) {
      fields_.emplace_back("field", grid.side(), grid.side(), grid.side());
      grid_.fields.push_back(fields_.back().data());
      list_.emplace_back(fields_.back());
    }
    const Contender ours{"haloark", [this] { with_halo(); }};
    const Contender separate{"unfused", [this] { unfused(); }};
    if (ranks == 1) {
      contenders = {ours};
    } else if (on_host) {
      contenders = {{"floor", plain_exchange(grid_)},
                    ours,
                    {"subarrays", subarray_exchange(grid_)},
                    separate};
      add_peer_exchanges(contenders, grid_);
    } else {
      contenders = {separate, ours};
    }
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
    grid_.accumulates ? halo_.accumulate(list_) : halo_.fill(list_);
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
    auto* const out = reinterpret_cast<double*>(swap_.out.data());
    double* const own = launch_each(true, out, MoveBox::pack);
    launch_each(false, own, MoveBox::pack);
    swap_.run(sizeof(double) * (own - out));
    const MoveBox::Action unpack = grid_.accumulates ? MoveBox::add : MoveBox::assign;
    launch_each(true, reinterpret_cast<double*>(swap_.in.data()), unpack);
    launch_each(false, own, unpack);
  }

  Exec exec_;
  int ranks_;
  HaloGrid grid_;
  std::vector<Direction> directions_;
  haloark::Halo<3> halo_;
  Swap swap_;
  std::vector<Field> fields_;
  std::vector<haloark::Field> list_;
};

void add_halo_cases(std::vector<Case>& cases) {
  for (int code = 0; code < 16; ++code) {
    const bool accumulates = code >= 8;
    const int n = code % 8 < 4 ? 32 : 128;
    const int width = code % 4 < 2 ? 1 : 2;
    const int fields = code % 2 == 0 ? 1 : 6;
    const std::string name = std::string(accumulates ? "acc_n" : "fill_n") + std::to_string(n) +
                             "_w" + std::to_string(width) + "_f" + std::to_string(fields);
    const auto add = [&](const std::string& full_name, int ranks) {
      cases.push_back({full_name, ranks, [=](MPI_Comm comm) {
                         const HaloGrid grid{comm, ranks - 1 - rank_in(comm), n, width, accumulates,
                                             {}};
                         return std::make_unique<HaloExchange>(grid, fields, ranks);
                       }});
    };
    add(name, 2);
    // A rank that is its own neighbour shows what threads gain, on as few as two cores.
    if (width == 1 && fields == 6)
      add(std::string(accumulates ? "solo_add_" : "solo_copy_").append(std::to_string(n)), 1);
  }
}

}  // namespace bench
