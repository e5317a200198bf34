#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "support/block_field.hpp"
#include "support/platform.hpp"
#include "support/point_field.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using haloark::Reduction;

/// Numbers of many magnitudes, whose sum depends on the order.
template <class Real>
Real rough_value(const Box3& block, const Index3& point) {
  const std::uint64_t bits =
      scramble(dot(point, {1, 64, 4096}) + (dot(block.lo, {1, 64, 4096}) << 20));
  return std::ldexp(static_cast<Real>(bits % 1999) / 7 - 140, static_cast<int>(bits / 1999 % 9));
}

template <class Real>
bool is_near(Reduction reduction, const std::vector<Real>& terms, Real result) {
  if (reduction == Reduction::minimum) return result == std::ranges::min(terms);
  if (reduction == Reduction::maximum) return result == std::ranges::max(terms);
  long double sum = 0;
  for (const Real term : terms) sum += term;
  if (reduction == Reduction::mean) sum /= static_cast<long double>(terms.size());
  return std::abs(sum - result) <= 1e6 * std::numeric_limits<Real>::epsilon();
}

template <class Real>
bool holders_agree() {
  const Grid grid = draw_grid(3, 5);
  const std::vector<Block> blocks = draw_blocks_with_gaps(grid, ranks());
  const std::vector<Box3> own = own_boxes(blocks);
  const GhostRegion region{.widths = {},
                           .centring = draw_flag() ? Centring::node() : draw_centring()};
  const auto number = [&](const Index3& point) {
    return number_of(grid, original_of(grid, region.centring, point).value());
  };
  std::map<std::int64_t, std::vector<Real>> terms;
  for (const Block& block : blocks) {
    for (const Index3& point : indices_in(held_by(grid, block.box, region)))
      terms[number(point)].push_back(rough_value<Real>(block.box, point));
  }

  haloark::Halo halo(exec(), decomposition_of<3>(grid, blocks, {.gaps = true}), 0);
  bool right = true;
  for (const Reduction reduction :
       {Reduction::sum, Reduction::mean, Reduction::minimum, Reduction::maximum}) {
    const PointField<Real, 3> field(
        halo, {.centring = region.centring},
        [&](int block, const Index3& point) { return rough_value<Real>(own[block], point); });
    halo.sync(reduction, field);
    std::vector<std::int64_t> results;
    for (int block = 0; block < std::ssize(own); ++block) {
      const std::vector<Real> values = field.values(block);
      for (std::size_t i = 0; const Index3& point : indices_in(held_by(grid, own[block], region))) {
        right &= is_near(reduction, terms[number(point)], values[i]);
        results.insert(results.end(),
                       {number(point), std::bit_cast<std::int64_t>(double{values[i++]})});
      }
    }
    results = gather_all(results);
    std::map<std::int64_t, std::int64_t> bits;
    for (std::size_t i = 0; i < results.size(); i += 2)
      right &= bits.emplace(results[i], results[i + 1]).first->second == results[i + 1];
  }
  return on_all_ranks(right);
}

TEST(Sync, GivesEveryHolderTheSameBits) {
  check_property(4, holders_agree<double>);
  check_property(4, holders_agree<float>);
}

class SyncOnARing : public testing::Test {
 protected:
  template <class T>
  haloark::Field nodes(const Array<T>& values) const {
    return {values, {.centring = Centring::node()}};
  }

  haloark::Halo<1> halo{
      exec(), haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {2 * ranks()}, haloark::periodic),
      1};
};

TEST_F(SyncOnARing, LeavesGhostsAloneAndTakesAnyTypeFromTheOwner) {
  struct Tag {
    char letters[3];
    bool operator==(const Tag&) const = default;
  };
  const auto tag = [](int holder, int point) {
    return Tag{{'t', static_cast<char>(holder), static_cast<char>(point)}};
  };
  std::vector tags{tag(rank(), 0), tag(rank(), 1), tag(rank(), 2), tag(rank(), 3), tag(rank(), 4)};
  const auto array = array_of("tags", tags);
  halo.sync(Reduction::owner, nodes(array));
  tags[3] = tag(next_rank(), 1);
  EXPECT_TRUE(array.values() == tags);
  EXPECT_EQ(halo.owned(0, Centring::node()), (haloark::Box<1>{{1}, {3}}));
  EXPECT_REFUSED(halo.sync(Reduction::sum, nodes(array)), "cannot sync", "cannot be summed");
}

TEST_F(SyncOnARing, NeverDropsNan) {
  const auto values = array_of<double>("values", {0, NAN, 0, 1, 0});
  halo.sync(Reduction::maximum, nodes(values));
  EXPECT_TRUE(std::isnan(values.values()[1]) && std::isnan(values.values()[3]));
}

TEST_F(SyncOnARing, RefusesWhatHasNoMeaning) {
  const auto counts = array_of<int>("counts", {1, 2, 3, 4, 5});
  EXPECT_REFUSED(halo.sync(Reduction::mean, nodes(counts)), "\"counts\"", "floating-point");
  EXPECT_REFUSED(halo.sync(Reduction::sum, nodes(counts), nodes(counts)), "cannot sync", "overlap");
  EXPECT_REFUSED(halo.accumulate(Reduction::mean, nodes(counts)), "for `sync`");
  halo.sync(Reduction::sum, nodes(counts));
  EXPECT_EQ(counts.values(), (std::vector{1, 6, 3, 6, 5}));
}

// A thread's share of a face, on a host that has several.
TEST(Sync, OfLargeFaces) {
  const auto grid =
      haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {ranks(), 6000}, {true, false}, {0, 1});
  haloark::Halo halo(exec(), grid, 0);
  const PointField<double, 2> field(
      halo, {.centring = Centring::face(0)}, [](int, const haloark::Index<2>& at) {
        return static_cast<double>(at[0] == rank() ? at[1] : 3 * at[1]);
      });
  halo.sync(Reduction::mean, field);
  EXPECT_TRUE(field.equals(
      [](int, const haloark::Index<2>& at) { return static_cast<double>(2 * at[1]); }));
}

}  // namespace
