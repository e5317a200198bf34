// Drawn decompositions, widths, stencils, centrings and layouts, on real ranks.
#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/grid/halo.hpp"
#include "haloark/grid/redistribution.hpp"
#include "support/block_field.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using haloark::detail::resized;
using Values = BlockField::Values;

constexpr std::int64_t sentinel = -1;

/// Two fields with their own centrings, on one decomposition.
template <int Dim>
struct Drawn {
  Drawn() : Drawn(draw_grid(Dim, Dim == 1 ? 20 : 7), {draw_centring(), draw_centring()}) {}
  Drawn(const Grid& whole, const std::array<Centring, 2>& centrings)
      : grid(whole),
        blocks(draw_blocks(grid, ranks())),
        decomposition(decomposition_of<Dim>(grid, blocks)) {
    GhostRegion region = draw_region(Dim, Dim == 3 ? 2 : 4);
    for (const Centring& centring : centrings) {
      region.centring = centring;
      patterns.push_back(region);
      fields.emplace_back(grid, own_boxes(blocks), region, patterns.size() == 1 ? 1 : 3);
      list.push_back(fields.back().field());
    }
  }

  haloark::Halo<Dim> halo(bool keep_shared = false) const {
    const auto& [lower, upper] = patterns[0].widths;
    return {exec(),
            decomposition,
            {resized<Dim>(lower), resized<Dim>(upper)},
            {.stencil = patterns[0].stencil, .keep_shared = keep_shared}};
  }

  /// Field i's right values where `known`, and the sentinel elsewhere.
  Values right_where(int i, const std::function<bool(const Box3&, const Index3&)>& known) const {
    return [=, this](const Box3& block, const Index3& point, int component) {
      const auto original = original_of(grid, patterns[i].centring, point);
      return original && known(block, point) ? 10 * number_of(grid, *original) + 3 * i + component
                                             : sentinel;
    };
  }
  Values owned(int i) const {
    return right_where(i, [=, this](const Box3& block, const Index3& point) {
      return owns(grid, block, patterns[i].centring, point);
    });
  }
  Values covered(int i) const {
    return right_where(i, [=, this](const Box3& block, const Index3& point) {
      return is_covered(grid, block, patterns[i], point);
    });
  }
  Values without_ghosts(int i) const {
    return right_where(i, [=, this](const Box3& block, const Index3& point) {
      return held_by(grid, block, {.widths = {}, .centring = patterns[i].centring}).contains(point);
    });
  }
  Values everywhere(int i) const {
    return right_where(i, [](const Box3&, const Index3&) { return true; });
  }
  Values nowhere(int i) const {
    return right_where(i, [](const Box3&, const Index3&) { return false; });
  }

  using State = Values (Drawn::*)(int) const;
  void assign(State state) const {
    for (const int i : {0, 1}) fields[i].assign((this->*state)(i));
  }
  bool equals(State state) const {
    return on_all_ranks(fields[0].equals((this->*state)(0)) && fields[1].equals((this->*state)(1)));
  }

  Grid grid;
  std::vector<Block> blocks;
  haloark::Decomposition<Dim> decomposition;
  std::vector<GhostRegion> patterns;
  std::vector<BlockField> fields;
  std::vector<haloark::Field> list;
};

template <int Dim>
bool fills() {
  const Drawn<Dim> drawn;
  auto halo = drawn.halo();
  bool right = true;
  for (int round = 0; round < 3; ++round) {
    drawn.assign(&Drawn<Dim>::owned);
    halo.fill(drawn.list);
    right &= drawn.equals(&Drawn<Dim>::covered);
  }
  drawn.assign(&Drawn<Dim>::owned);
  for (int axis = 0; axis < Dim; ++axis) halo.fill_axis(axis, drawn.list);
  return drawn.equals(&Drawn<Dim>::everywhere) && right;
}

/// For x that is 0 away from its owners, <fill x, y> equals <x, accumulate y>.
template <int Dim>
bool accumulate_is_the_transpose_of_fill() {
  const Drawn<Dim> drawn;
  auto halo = drawn.halo();
  const Values y = [](const Box3& block, const Index3& p, int component) {
    return static_cast<std::int64_t>(
        scramble(dot(p + 50 * block.lo, {1, 1 << 12, 1 << 24}) * 4 + component));
  };
  const auto x = [&](int i) -> Values {
    return [owned = drawn.owned(i)](const Box3& block, const Index3& point, int component) {
      return owned(block, point, component) + 1;
    };
  };
  std::uint64_t difference = 0;
  for (const int i : {0, 1}) drawn.fields[i].assign(x(i));
  halo.fill(drawn.list);
  for (const int i : {0, 1}) difference += drawn.fields[i].dot(y);
  for (const int i : {0, 1}) drawn.fields[i].assign(y);
  halo.accumulate(drawn.list);
  for (const int i : {0, 1}) difference -= drawn.fields[i].dot(x(i));
  MPI_Allreduce(MPI_IN_PLACE, &difference, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return difference == 0;
}

template <int Dim>
bool shifts() {
  const Drawn<Dim> drawn;
  const auto axis = static_cast<int>(draw(0, Dim - 1));
  Index3 step{};
  step[axis] = draw_flag() ? draw(-2, 2) : draw(-25, 25);
  drawn.assign(&Drawn<Dim>::owned);
  const auto empty = drawn.halo().shift(axis, step[axis], drawn.list);

  bool right = true;
  for (const int i : {0, 1}) {
    right &= drawn.fields[i].equals([&](const Box3& block, const Index3& point, int component) {
      if (drawn.covered(i)(block, point, component) == sentinel) return sentinel;
      return std::max<std::int64_t>(drawn.everywhere(i)(block, point - step, component), 0);
    });
  }
  for (int number = 0; const Box3& block : own_boxes(drawn.blocks)) {
    haloark::detail::for_each_index(block, [&](const Index3& cell) {
      const auto has_cell = [&](const haloark::EmptyBox<Dim>& box) {
        return box.block == number && box.cells.contains(resized<Dim>(cell));
      };
      right &= std::ranges::count_if(empty, has_cell) ==
               (original_of(drawn.grid, {}, cell - step) ? 0 : 1);
    });
    ++number;
  }
  return on_all_ranks(right);
}

template <int Dim>
bool redistributes_saves_and_loads() {
  const Drawn<Dim> from;
  const Drawn<Dim> to(from.grid, {from.patterns[0].centring, from.patterns[1].centring});
  from.assign(&Drawn<Dim>::owned);
  to.assign(&Drawn<Dim>::nowhere);
  haloark::redistribute(exec(), from.decomposition, to.decomposition, from.list, to.list);
  const bool moved = to.equals(&Drawn<Dim>::without_ghosts);

  const Folder folder;
  const auto records = [](const Drawn<Dim>& drawn) {
    return std::vector{field("a", drawn.decomposition, drawn.list[0]),
                       field("b", drawn.decomposition, drawn.list[1])};
  };
  to.assign(&Drawn<Dim>::nowhere);
  save(exec(), MPI_COMM_WORLD, folder / "fields.hark", records(from));
  load(exec(), MPI_COMM_WORLD, folder / "fields.hark", records(to));
  return to.equals(&Drawn<Dim>::without_ghosts) && moved;
}

template <int Dim>
bool takes_several_component_indices() {
  const Drawn<Dim> from;
  const Drawn<Dim> to(from.grid, {from.patterns[0].centring, {}});
  const Extents further = draw_flag() ? Extents{3} : Extents{2, 3};
  const BlockField tensors(from.grid, own_boxes(from.blocks), from.patterns[0], 2, further);
  const BlockField moved(to.grid, own_boxes(to.blocks), to.patterns[0], 2, further);
  auto halo = from.halo();
  tensors.assign(from.owned(0));
  moved.assign(to.nowhere(0));
  halo.fill(tensors.field());
  halo.accumulate(haloark::Reduction::maximum, tensors.field());
  halo.sync(haloark::Reduction::minimum, tensors.field());
  haloark::redistribute(exec(), from.decomposition, to.decomposition, tensors.field(),
                        moved.field());
  return on_all_ranks(tensors.equals(from.covered(0)) && moved.equals(to.without_ghosts(0)));
}

template <int Dim>
bool keeps_shared_points() {
  const Drawn<Dim> drawn;
  auto halo = drawn.halo(true);
  const Centring& centring = drawn.patterns[0].centring;
  const auto held = [&](const Box3& block) {
    return held_by(drawn.grid, block, {.widths = {}, .centring = centring});
  };
  drawn.assign(&Drawn<Dim>::owned);
  halo.fill(drawn.list);
  bool right = drawn.fields[0].equals([&](const Box3& block, const Index3& point, int component) {
    return (held(block).contains(point) ? drawn.owned(0) : drawn.covered(0))(block, point,
                                                                             component);
  });

  // A boundary condition may read the ghosts of the first axis beside every point that is held.
  drawn.assign(&Drawn<Dim>::without_ghosts);
  halo.fill_axis(0, drawn.list);
  right &= drawn.fields[0].equals(drawn.right_where(0, [&](const Box3& block, const Index3& point) {
    return held(block).contains({block.lo[0], point[1], point[2]});
  }));
  for (int axis = 1; axis < Dim; ++axis) halo.fill_axis(axis, drawn.list);
  return drawn.equals(&Drawn<Dim>::everywhere) && on_all_ranks(right);
}

TEST(HaloProperty, KeepShared) {
  check_property(4, keeps_shared_points<2>);
  check_property(4, keeps_shared_points<3>);
}

TEST(HaloProperty, SeveralComponentIndices) {
  check_property(2, takes_several_component_indices<1>);
  check_property(4, takes_several_component_indices<3>);
}

TEST(HaloProperty, Fill) {
  for (const auto& property : {fills<1>, fills<2>, fills<3>}) check_property(8, property);
}

TEST(HaloProperty, Shift) {
  for (const auto& property : {shifts<1>, shifts<2>, shifts<3>}) check_property(8, property);
}

TEST(HaloProperty, Accumulate) {
  check_property(8, accumulate_is_the_transpose_of_fill<1>);
  check_property(8, accumulate_is_the_transpose_of_fill<2>);
  check_property(8, accumulate_is_the_transpose_of_fill<3>);
}

TEST(HaloProperty, OneDescriptionServesRedistributionAndCheckpoints) {
  check_property(4, redistributes_saves_and_loads<1>);
  check_property(4, redistributes_saves_and_loads<2>);
  check_property(6, redistributes_saves_and_loads<3>);
}

TEST(HaloProperty, AUniformGridWithAllItsNeighbours) {
  const Grid grid{3, {9, 10, 11}, {true, true, true}};
  const auto decomposition =
      haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, grid.cells, haloark::periodic);
  haloark::Halo halo(exec(), decomposition, 1);
  check_property(3, [&] {
    const BlockField field(grid, decomposition.blocks(), {{{1, 1, 1}, {1, 1, 1}}}, 1);
    const auto number = [&](const Index3& point) {
      return number_of(grid, original_of(grid, {}, point).value_or(point));
    };
    field.assign([&](const Box3& block, const Index3& point, int) {
      return block.contains(point) ? number(point) : sentinel;
    });
    halo.fill(field.field());
    return on_all_ranks(
        field.equals([&](const Box3&, const Index3& point, int) { return number(point); }));
  });
}

}  // namespace
