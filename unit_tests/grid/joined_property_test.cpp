// Turned grids with mirrors and gaps, against the flat space that they were cut from.
#include <algorithm>
#include <map>
#include <set>

#include "support/block_field.hpp"
#include "support/joined_grids.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using haloark::Reduction;
using haloark::detail::for_each_index;
using haloark::detail::resized;

/// One scalar of one block's View.
struct Slot {
  int field = 0;
  int block = 0;  // among all ranks' blocks
  Index3 point{};
  int component = 0;
};

/// A quantity at a place in the space.
using Quantity = std::pair<Place, int>;

/// A vector with a field for each axis, each with a scalar beside it; and a field with a scalar
/// that is odd in every mirror, and then a whole vector.
template <int Dim>
class Joined {
 public:
  Joined() : grids_(Dim, ranks()), region_(draw_region(Dim, 2)), halo_(make_halo()) {
    const std::int64_t staggering = draw(0, 3);
    for (int axis = 0; axis < Dim; ++axis) {
      add_field(std::array{Centring::face(axis), Centring::edge(axis), Centring::cell(),
                           Centring::node()}[staggering],
                2, {});
      fields_.back().set_along(axis, 0);
    }
    const bool is_square = Dim == 3 && draw_flag();
    add_field(draw_flag() ? Centring::node() : Centring::cell(), is_square ? 2 : Dim + 1,
              is_square ? Extents{2} : Extents{});
    for (int axis = 0; axis < Dim; ++axis) {
      fields_.back().set_along(axis, 1 + axis);
      fields_.back().set_odd(axis, 0);
      fields_.back().set_odd(axis, 1 + axis);
    }
    for (const BlockField& field : fields_) list_.push_back(field.field());
    for_each_slot([&](const Slot& slot) {
      if (is_held(slot)) holders_[meaning(slot)->first].push_back(slot);
    });
  }

  /// Each quantity that is held has one owner, and the other boxes are all the rest.
  bool has_right_regions() const {
    std::vector<std::int64_t> owned;
    bool right = true;
    for_each_slot([&](const Slot& slot) {
      if (blocks_[slot.block].block.rank != rank()) return;
      const auto owners = count_in(&Regions::owned, slot);
      right &= count_in(&Regions::left_alone, slot) == (has_owner(slot) ? 0 : 1) &&
               count_in(&Regions::worked_on, slot) == owners && owners <= (is_held(slot) ? 1 : 0);
      if (owners > 0 && is_held(slot)) owned.push_back(value_of(meaning(slot)->first));
    });
    std::vector<std::int64_t> expected;
    expected.reserve(holders_.size());
    for (const auto& entry : holders_) expected.push_back(value_of(entry.first));
    owned = gather_all(owned);
    return on_all_ranks(right && std::multiset(owned.begin(), owned.end()) ==
                                     std::multiset(expected.begin(), expected.end()));
  }

  bool fills() {
    assign([&](const Slot& slot) { return is_owned(slot) ? true_value(slot) : noise_at(slot); });
    halo_.fill(list_);
    return equals(
        [&](const Slot& slot) { return is_exchanged(slot) ? true_value(slot) : noise_at(slot); });
  }

  bool accumulates() {
    std::map<Quantity, std::int64_t> sums;
    for_each_slot([&](const Slot& slot) {
      if (is_exchanged(slot)) sums[meaning(slot)->first] += meaning(slot)->second * noise_at(slot);
    });
    assign(noise_at);
    halo_.accumulate(list_);
    return equals([&](const Slot& slot) {
      return is_owned(slot) ? meaning(slot)->second * sums[meaning(slot)->first] : noise_at(slot);
    });
  }

  bool syncs() {
    assign(noise_at);
    halo_.sync(Reduction::sum, list_);
    const bool sums = equals([&](const Slot& slot) {
      if (!is_held(slot)) return noise_at(slot);
      std::int64_t sum = 0;
      for (const Slot& holder : holders_.at(meaning(slot)->first))
        sum += meaning(holder)->second * noise_at(holder);
      return meaning(slot)->second * sum;
    });
    assign([&](const Slot& slot) { return is_owned(slot) ? true_value(slot) : noise_at(slot); });
    halo_.sync(Reduction::owner, list_);
    return equals([&](const Slot& slot) {
             return is_held(slot) ? true_value(slot) : noise_at(slot);
           }) &&
           sums;
  }

 private:
  struct GridBlock {
    int grid;
    Block block;
  };

  haloark::Halo<Dim> make_halo() {
    std::vector<haloark::Decomposition<Dim>> decompositions;
    for (int grid = 0; const auto& piece : grids_.pieces()) {
      decompositions.push_back(decomposition_of<Dim>(piece.grid, piece.blocks, {.gaps = true}));
      for (const Block& block : piece.blocks) {
        if (block.rank == rank()) own_.push_back(static_cast<int>(blocks_.size()));
        blocks_.push_back({grid, block});
      }
      ++grid;
    }
    const auto& [lower, upper] = region_.widths;
    return {exec(),
            decompositions,
            {resized<Dim>(lower), resized<Dim>(upper)},
            grids_.options(region_.stencil)};
  }

  void add_field(const Centring& centring, int components, const Extents& further) {
    std::vector<Box3> boxes;
    boxes.reserve(own_.size());
    for (const int block : own_) boxes.push_back(blocks_[block].block.box);
    centrings_.push_back(centring);
    fields_.emplace_back(shape(), boxes, region_of(static_cast<int>(fields_.size())), components,
                         further);
  }

  static Grid shape() { return {.dimensions = Dim}; }
  GhostRegion region_of(int field) const {
    return {region_.widths, region_.stencil, centrings_[field]};
  }
  const Box3& cells_of(const Slot& slot) const { return blocks_[slot.block].block.box; }
  int own_number(int block) const {
    return static_cast<int>(std::ranges::find(own_, block) - own_.begin());
  }

  void for_each_slot(const std::function<void(const Slot&)>& visit) const {
    for (int field = 0; field <= Dim; ++field) {
      for (int block = 0; block < std::ssize(blocks_); ++block) {
        for_each_index(held_by(shape(), blocks_[block].block.box, region_of(field)),
                       [&](const Index3& point) {
                         for (int component = 0; component <= (field < Dim ? 1 : Dim); ++component)
                           visit({field, block, point, component});
                       });
      }
    }
  }

  /// The quantity that a slot stands for, and the sign that it has there.
  std::optional<std::pair<Quantity, std::int64_t>> meaning(const Slot& slot) const {
    const int grid = blocks_[slot.block].grid;
    const auto original = grids_.original_of(grid, centrings_[slot.field], slot.point);
    if (!original) return std::nullopt;
    const JoinedGrids::Piece& piece = grids_.pieces()[grid];
    const int own = slot.field < Dim ? slot.field : slot.component - 1;
    if (own < 0)
      return std::pair(Quantity(original->place, 9),
                       std::ranges::count(original->mirrored, true) % 2 == 0 ? 1 : -1);
    const int axis = piece.axes[own];
    if (slot.field < Dim && slot.component == 1)
      return std::pair(Quantity(original->place, 3 + axis), 1);
    return std::pair(Quantity(original->place, slot.field < Dim ? axis : 6 + axis),
                     piece.reversed[own] != original->mirrored[axis] ? -1 : 1);
  }

  static std::int64_t value_of(const Quantity& quantity) {
    const auto& [x, y, z] = quantity.first;
    return 1 + quantity.second + 10 * (x + 20 * y + 400 * z);
  }
  std::int64_t true_value(const Slot& slot) const {
    const auto meant = meaning(slot);
    return meant ? meant->second * value_of(meant->first) : 0;
  }
  static std::int64_t noise_at(const Slot& slot) {
    const std::int64_t number =
        dot(slot.point, {1, 32, 1024}) * 16 + 4 * slot.field + slot.component;
    return static_cast<std::int64_t>(scramble(number * 1000 + slot.block) >> 24U);
  }

  bool is_held(const Slot& slot) const {
    return held_by(shape(), cells_of(slot), {.widths = {}, .centring = centrings_[slot.field]})
        .contains(slot.point);
  }
  bool has_owner(const Slot& slot) const {
    const auto meant = meaning(slot);
    return meant && holders_.contains(meant->first);
  }
  bool is_exchanged(const Slot& slot) const {
    return has_owner(slot) &&
           is_covered(shape(), cells_of(slot), region_of(slot.field), slot.point);
  }

  /// The regions of a block's field, as Halo gives them.
  struct Regions {
    haloark::Index<Dim> origin;
    std::vector<haloark::Box<Dim>> owned;
    std::vector<haloark::Box<Dim>> worked_on;
    std::vector<haloark::Box<Dim>> left_alone;
  };

  std::ptrdiff_t count_in(std::vector<haloark::Box<Dim>> Regions::* boxes, const Slot& slot) const {
    const auto [entry, is_new] = regions_.try_emplace({slot.field, slot.block});
    Regions& regions = entry->second;
    if (is_new) {
      const int block = own_number(slot.block);
      const Centring& centring = centrings_[slot.field];
      regions = {halo_.ghosted(block, centring).lo, halo_.owned_boxes(block, centring),
                 halo_.rim(block, centring), halo_.uncovered(block, centring)};
      regions.worked_on.push_back(halo_.interior(block, centring));
      for (const auto& wall : halo_.walls(block, centring)) regions.left_alone.push_back(wall.box);
    }
    return std::ranges::count_if(regions.*boxes, [&](const haloark::Box<Dim>& box) {
      return box.contains(resized<Dim>(slot.point) - regions.origin);
    });
  }
  bool is_owned(const Slot& slot) const { return count_in(&Regions::owned, slot) > 0; }

  using Values = std::function<std::int64_t(const Slot&)>;
  BlockField::NumberedValues of_field(int field, const Values& values) const {
    return [=, this](int block, const Index3& point, int component) {
      return values({field, own_[block], point, component});
    };
  }
  void assign(const Values& values) const {
    for (int field = 0; field <= Dim; ++field)
      fields_[field].assign_numbered(of_field(field, values));
  }
  bool equals(const Values& values) const {
    bool right = true;
    for (int field = 0; field <= Dim; ++field)
      right &= fields_[field].equals_numbered(of_field(field, values));
    return on_all_ranks(right);
  }

  JoinedGrids grids_;
  GhostRegion region_;
  std::vector<GridBlock> blocks_;
  std::vector<int> own_;
  haloark::Halo<Dim> halo_;
  std::vector<Centring> centrings_;
  std::vector<BlockField> fields_;
  std::vector<haloark::Field> list_;
  std::map<Quantity, std::vector<Slot>> holders_;
  mutable std::map<std::pair<int, int>, Regions> regions_;
};

template <int Dim>
bool exchanges_as_in_flat_space() {
  Joined<Dim> joined;
  const std::array results{joined.has_right_regions(), joined.fills(), joined.accumulates(),
                           joined.syncs()};
  EXPECT_EQ(results, (std::array{true, true, true, true}));
  return std::ranges::count(results, false) == 0;
}

TEST(JoinedGridsProperty, ExchangeAsTheSpaceThatTheyWereCutFrom) {
  if (ranks() > 5) GTEST_SKIP() << "is for 1 to 5 ranks";
  check_property(4, exchanges_as_in_flat_space<1>);
  check_property(8, exchanges_as_in_flat_space<2>);
  check_property(3, exchanges_as_in_flat_space<3>);
}

}  // namespace
