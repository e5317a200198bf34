// The oracle is plain index arithmetic on host bytes.
#include <algorithm>
#include <random>

#include "support/array.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using haloark::detail::element_type;
using haloark::detail::ElementType;
using Bytes = std::vector<std::byte>;

ElementType draw_element() {
  auto type = draw_from<ElementType>({element_type<std::int8_t>(), element_type<std::int16_t>(),
                                      element_type<float>(), element_type<double>()});
  type.components = draw_from<std::uint32_t>({1, 1, 2, 3, 4, 7, 40});
  return type;
}

AnyArray draw_array(const ElementType& type, const Extents& extents) {
  AnyArray array("array", type, extents,
                 draw_from<Layout>({Layout::right, Layout::left, Layout::strided}));
  array.assign_bytes(noise(array.strided().bytes(), draw(0, 1 << 20)));
  return array;
}

Extents draw_extents(std::int64_t rank, std::int64_t rows) {
  Extents extents{rows};
  while (std::ssize(extents) < rank) extents.push_back(draw(1, 4));
  return extents;
}

/// An Archive with both cursors at a drawn, often misaligned, place.
struct Skewed {
  Skewed() : skew(draw(0, 17)) {
    const Array<char> padding("padding", {skew});
    archive.serialize(exec(), padding, skew);
    archive.deserialize(exec(), padding, skew);
  }

  Bytes packed() const {
    const Bytes all = contents(archive);
    return {all.begin() + skew, all.end()};
  }

  std::int64_t skew;
  Archive archive;
};

/// Pairs of Views of drawn types, shapes and layouts, and what moving their rows must give.
struct RowMoves {
  RowMoves(std::int64_t rows, const std::vector<std::int64_t>& from,
           const std::vector<std::int64_t>& to) {
    // Up to 8 pieces travel in the functor, and more need a table.
    for (auto views = draw_from<int>({1, 1, 2, 4, 8, 9, 13}); views > 0; --views) {
      const ElementType type = draw_element();
      const Extents extents = draw_extents(draw_from<int>({1, 1, 2, 3, 4}), rows);
      const Bytes source = sources.emplace_back(draw_array(type, extents)).bytes();
      Bytes& target =
          unpacked.emplace_back(targets.emplace_back(draw_array(type, extents)).bytes());
      const std::int64_t row_bytes = sources.back().strided().row_bytes();
      for (std::size_t k = 0; k < from.size(); ++k) {
        std::copy_n(&source[from[k] * row_bytes], row_bytes, std::back_inserter(packed));
        std::copy_n(&source[from[k] * row_bytes], row_bytes, &target[to[k] * row_bytes]);
      }
    }
  }

  static std::vector<haloark::Attribute> list(const std::vector<AnyArray>& arrays) {
    return {arrays.begin(), arrays.end()};
  }

  bool were_made(const Skewed& skewed) const {
    return skewed.packed() == packed && skewed.archive.remaining() == 0 &&
           std::ranges::equal(targets, unpacked, {}, &AnyArray::bytes);
  }

  std::vector<AnyArray> sources;
  std::vector<AnyArray> targets;
  Bytes packed;
  std::vector<Bytes> unpacked;
};

TEST(Packing, Ranges) {
  check_property(150, [] {
    const std::int64_t rows = draw(0, 70);
    const std::int64_t count = draw(0, rows);
    const std::int64_t from = draw(0, rows - count);
    const std::int64_t to = draw(0, rows - count);
    const RowMoves moves(rows, counting(count, from), counting(count, to));
    Skewed skewed;
    skewed.archive.serialize(exec(), RowMoves::list(moves.sources), from, count);
    skewed.archive.deserialize(exec(), RowMoves::list(moves.targets), to, count);
    return moves.were_made(skewed);
  });
}

template <class Entry>
bool gathers_and_scatters() {
  const std::int64_t rows = draw(1, 90);
  const std::int64_t count = draw(0, rows);
  std::mt19937 random(draw(0, 1000));
  std::vector<std::int64_t> from(count);
  for (std::int64_t& row : from) row = static_cast<std::int64_t>(random()) % rows;
  auto to = counting<std::int64_t>(rows);
  std::ranges::shuffle(to, random);

  const RowMoves moves(rows, from, to);
  const Layout layout = draw_flag() ? Layout::strided : Layout::right;
  const auto gather = array_of<Entry>("gather", {from.begin(), from.end()}, layout);
  const auto scatter = array_of<Entry>("scatter", {to.begin(), to.end()}, layout);
  Skewed skewed;
  skewed.archive.serialize(exec(), RowMoves::list(moves.sources), gather, count);
  skewed.archive.deserialize(exec(), RowMoves::list(moves.targets), scatter, count);
  return moves.were_made(skewed);
}

TEST(Packing, IndexLists) {
  check_property(60, gathers_and_scatters<int>);
  check_property(60, gathers_and_scatters<std::uint64_t>);
}

template <int Rank>
std::vector<std::int64_t> elements_in(const haloark::Box<Rank>& box, const Extents& extents) {
  std::vector<std::int64_t> elements{0};
  for (int axis = 0; axis < Rank; ++axis) {
    std::vector<std::int64_t> longer;
    for (const std::int64_t element : elements) {
      for (auto i = box.lo[axis]; i < box.hi[axis]; ++i)
        longer.push_back(element * extents[axis] + i);
    }
    elements = longer;
  }
  return elements;
}

template <int Rank>
bool moves_a_box() {
  Extents extents;
  haloark::Box<Rank> from;
  haloark::Box<Rank> to;
  for (int axis = 0; axis < Rank; ++axis) {
    extents.push_back(draw(1, 6));
    const std::int64_t width = extents[axis] - draw(0, std::min<std::int64_t>(extents[axis], 3));
    from.lo[axis] = draw(0, extents[axis] - width);
    to.lo[axis] = draw(0, extents[axis] - width);
    from.hi[axis] = from.lo[axis] + width;
    to.hi[axis] = to.lo[axis] + width;
  }
  const ElementType type = draw_element();
  const AnyArray source = draw_array(type, extents);
  const AnyArray target = draw_array(type, extents);

  const Bytes before = source.bytes();
  Bytes packed;
  Bytes unpacked = target.bytes();
  const auto places = elements_in(to, extents);
  for (std::size_t k = 0; const std::int64_t element : elements_in(from, extents)) {
    std::copy_n(&before[element * type.bytes()], type.bytes(), std::back_inserter(packed));
    std::copy_n(&before[element * type.bytes()], type.bytes(),
                &unpacked[places[k++] * type.bytes()]);
  }

  Skewed skewed;
  skewed.archive.serialize(exec(), source, from);
  skewed.archive.deserialize(exec(), target, to);
  return skewed.packed() == packed && target.bytes() == unpacked;
}

TEST(Packing, Boxes) {
  check_property(30, moves_a_box<1>);
  check_property(60, moves_a_box<2>);
  check_property(100, moves_a_box<3>);
  check_property(100, moves_a_box<4>);
}

TEST(Packing, EnoughToShareAmongThreads) {
  constexpr std::int64_t rows = 30'011;
  auto reversed = counting<std::int64_t>(rows);
  std::ranges::reverse(reversed);
  const auto indices = array_of("indices", reversed);
  for (const Layout layout : {Layout::right, Layout::left, Layout::strided}) {
    const auto source = Array<int>("source", {rows, 3}, layout).assign(counting<int>(3 * rows));
    const Array<int> target("target", {rows, 3}, layout);
    Archive archive;
    archive.serialize(exec(), source, rows);
    EXPECT_EQ(contents(archive), source.bytes());
    archive.deserialize(exec(), target, indices, rows);
    archive.clear();
    archive.serialize(exec(), target, indices, rows);
    EXPECT_EQ(contents(archive), source.bytes());
  }
}

TEST(Growth, AShortViewGrowsToFit) {
  const auto source = array_of("source", counting(5, 1.0));
  Array<double> target("target", {0});
  Archive archive;
  archive.serialize(exec(), source, 5);
  archive.deserialize(exec(), target, 5);
  EXPECT_EQ(target.values(), source.values());
}

TEST(Growth, AppendingKeepsWhatWasThereAndZeroesAGap) {
  const auto source = array_of<int>("source", {7, 8, 9});
  auto target = array_of<int>("target", {1, 2});
  Archive archive;
  archive.serialize(exec(), source, 3);
  archive.deserialize(exec(), target, 2, 2);
  archive.deserialize(exec(), target, 6, 1);
  EXPECT_EQ(target.values(), (std::vector{1, 2, 7, 8, 0, 0, 9}));
}

TEST(Growth, KeepsTheOtherExtentsInAnyLayout) {
  const auto source = Array<int>("source", {2, 3}).assign(counting(6, 3));
  auto target = Array<int>("target", {1, 3}, Layout::left).assign(counting(3, 0));
  Archive archive;
  archive.serialize(exec(), source, 2);
  archive.deserialize(exec(), target, 1, 2);
  EXPECT_EQ(target.values(), counting(9, 0));
}

}  // namespace
