// The Archive on real Kokkos Views: their element types, layouts and ways of growing.
#include <Kokkos_DualView.hpp>
#include <typeinfo>

#include <haloark/haloark.hpp>

#include "support/checks.hpp"
#include "support/kokkos_platform.hpp"
#include "support/platform.hpp"

namespace views_test {

struct Plain {
  std::int32_t cell;
  char tag[4];
};

/// Not trivially copyable, like IPPL's Vector.
struct Colour {
  Colour() = default;
  // NOLINTNEXTLINE(modernize-use-equals-default)
  KOKKOS_INLINE_FUNCTION Colour(const Colour& other) : red(other.red), green(other.green) {}
  Colour& operator=(const Colour&) = default;
  ~Colour() = default;
  float red = 0;
  float green = 0;
};

}  // namespace views_test

template <>
struct haloark::ElementTraits<views_test::Colour> {
  using scalar_type = float;
  static constexpr int components = 2;
};

namespace views_test {

using haloark::Vector;
using Kokkos::View;
using support::counting;
using support::instance;

/// Fills a contiguous View in the order of its memory.
template <class Target>
Target filled(const Target& view, const std::vector<std::byte>& bytes) {
  Kokkos::fence();
  support::platform().write(reinterpret_cast<std::byte*>(view.data()), bytes);
  return view;
}

template <class Target>
Target numbered(const Target& view) {
  return filled(view, support::bytes_of(counting<int>(view.size())));
}

template <class Source>
std::vector<std::byte> memory_of(const Source& view) {
  Kokkos::fence();
  return support::read(reinterpret_cast<const std::byte*>(view.data()),
                       view.size() * sizeof(typename Source::value_type));
}

std::vector<std::byte> ints(const std::vector<int>& values) { return support::bytes_of(values); }

std::vector<std::byte> contents(const haloark::Archive<>& archive) {
  return support::read(archive.data(), archive.size());
}

template <class T>
void expect_round_trip() {
  const auto bytes = support::noise(5 * sizeof(T), sizeof(T));
  const auto source = filled(View<T*>("source", 5), bytes);
  View<char*> odd_byte("odd byte", 1);
  View<T*> target;
  haloark::Archive<> archive;
  archive.serialize({odd_byte}, 1);
  archive.serialize(source, 5);
  archive.deserialize(odd_byte, 1);
  archive.deserialize(target, 5);
  EXPECT_EQ(memory_of(target), bytes) << typeid(T).name();
}

template <class... Types>
void expect_round_trips() {
  (expect_round_trip<Types>(), ...);
}

TEST(Views, OfEveryKindOfElementKeepTheirBits) {
  expect_round_trips<bool, char, std::uint16_t, int, unsigned long long, float, double>();
  expect_round_trips<Kokkos::complex<float>, Kokkos::complex<double>, Plain, Colour>();
  expect_round_trips<Vector<double, 3>, Vector<float, 1>, Vector<std::int16_t, 11>>();
#ifndef __CUDACC__  // which has no long double
  expect_round_trips<long double>();
#endif
}

TEST(Views, PackLastIndexFastestWhateverTheirLayout) {
  const auto left = numbered(View<int**, Kokkos::LayoutLeft>("left", 2, 3));
  View<int* [3], Kokkos::LayoutRight> right("right", 0);
  haloark::Archive<> archive;
  archive.serialize(instance(), left, 2);
  archive.deserialize(instance(), right, 2);
  EXPECT_EQ(contents(archive), ints({0, 2, 4, 1, 3, 5}));
  EXPECT_EQ(memory_of(right), ints({0, 2, 4, 1, 3, 5}));
}

TEST(Views, MayBeStridedConstOrUnmanaged) {
  const auto table = numbered(View<int**, Kokkos::LayoutRight>("table", 3, 4));
  const View<const int**, Kokkos::LayoutRight> read_only = table;
  const View<int*, Kokkos::MemoryTraits<Kokkos::Unmanaged>> first_row(table.data(), 4);
  haloark::Archive<> archive;
  archive.serialize({Kokkos::subview(read_only, Kokkos::ALL, 1), first_row}, 3);
  EXPECT_EQ(contents(archive), ints({1, 5, 9, 0, 1, 2}));
  archive.deserialize(Kokkos::subview(table, Kokkos::ALL, 3), 3);
  EXPECT_EQ(memory_of(table), ints({0, 1, 2, 1, 4, 5, 6, 5, 8, 9, 10, 9}));
  EXPECT_REFUSED(archive.deserialize(read_only, 0), "\"table\"", "const");
}

TEST(Views, OfRankFourGiveAndTakeBoxes) {
  const auto source = numbered(View<int****, Kokkos::LayoutRight>("source", 2, 2, 3, 4));
  const View<int****, Kokkos::LayoutLeft> target("target", 2, 1, 1, 2);
  haloark::Archive<> archive;
  archive.serialize(source, haloark::Box<4>{{0, 1, 2, 1}, {2, 2, 3, 3}});
  archive.deserialize(target, haloark::Box<4>{{}, {2, 1, 1, 2}});
  EXPECT_EQ(memory_of(target), ints({21, 45, 22, 46}));
}

TEST(Views, GatherAndScatterByAViewOfIndices) {
  const auto source = numbered(View<int*>("source", 6));
  const View<const int*> indices = filled(View<int*>("indices", 3), ints({4, 1, 5}));
  const View<int*> target("target", 6);
  haloark::Archive<> archive;
  archive.serialize(source, indices, 3);
  archive.deserialize(target, indices, 3);
  EXPECT_EQ(memory_of(target), ints({0, 1, 0, 0, 4, 5}));
}

TEST(Views, GrowInTheCallersVariableAndKeepTheirLabel) {
  auto grown = numbered(View<int*>("grown", 2));
  const auto old_copy = grown;
  haloark::Archive<> archive;
  archive.serialize(grown, 2);
  archive.deserialize(instance(), grown, 3, 2);
  EXPECT_EQ(memory_of(grown), ints({0, 1, 0, 0, 1}));
  EXPECT_EQ(grown.label(), "grown");
  EXPECT_EQ(old_copy.extent(0), 2);

  archive.rewind();
  View<int*> wrapper(grown.data(), 1);
  EXPECT_REFUSED(archive.deserialize(wrapper, 2), "room for 1", "needs 2");
}

TEST(Views, ThatWereCutFromAnotherAreNotCutLoose) {
  const View<int**, Kokkos::LayoutLeft> table("table", 4, 3);
  View<int*, Kokkos::LayoutLeft> column = Kokkos::subview(table, Kokkos::ALL, 0);
  View<int**, Kokkos::LayoutLeft> top = Kokkos::subview(table, std::pair(0, 2), Kokkos::ALL);
  haloark::Archive<> archive;
  archive.serialize(View<int*>("source", 15), 15);
  EXPECT_REFUSED(archive.deserialize(column, 5), "\"table\"", "needs 5", "subview");
  EXPECT_REFUSED(archive.deserialize(top, 3), "needs 3");
  EXPECT_EQ(column.data(), table.data());
}

TEST(Views, ADualViewGrowsWholeAndIsMarkedForSyncing) {
  Kokkos::DualView<int* [2], Kokkos::LayoutRight> both("both", 1);
  both.view_host()(0, 1) = 9;
  both.modify_host();
  haloark::Archive<> archive;
  archive.serialize(numbered(View<int*>("source", 4)), 4);
  if (both.need_sync_device()) {
    EXPECT_REFUSED(archive.deserialize(both, 1, 2), "\"both\"", "sync_device");
  }
  both.sync_device();
  const auto on_host = [&] {
    both.sync_host();
    return std::vector(both.view_host().data(), both.view_host().data() + both.view_host().size());
  };
  archive.deserialize(both, 1, 2);
  EXPECT_EQ(on_host(), (std::vector{0, 9, 0, 1, 2, 3}));
  archive.rewind();
  archive.deserialize(both, 1);
  EXPECT_EQ(on_host(), (std::vector{0, 1, 0, 1, 2, 3}));
}

TEST(Views, UnallocatedOnesTakeNoElements) {
  View<double*> none;
  haloark::Archive<> archive;
  archive.serialize(none, 0);
  archive.deserialize(none, 0);
  EXPECT_EQ(archive.size(), 0);
  EXPECT_EQ(none.data(), nullptr);
}

TEST(Views, AnArchiveMayLiveInANamedSpace) {
  const View<int*, Kokkos::HostSpace> source("source", 2);
  source(1) = 9;
  haloark::Archive<Kokkos::HostSpace> archive;
  archive.serialize(source, 2);
  EXPECT_EQ(std::vector(archive.data(), archive.data() + archive.size()), ints({0, 9}));
  if (support::on_host()) return;
  EXPECT_REFUSED(archive.serialize(View<int*>("on device", 1), 1), "\"on device\"", "cannot reach");
}

TEST(Views, WithoutAnInstanceAllocateNothingOnceWarm) {
  const View<Vector<double, 3>*> x("x", 100);
  const View<std::int64_t*> id("id", 100);
  haloark::Archive<> archive;
  const std::function<void()> round_trip = [&] {
    archive.clear();
    archive.serialize({x, id}, 100);
    archive.deserialize({x, id}, 100);
  };
  round_trip();
  const support::Costs costs = support::platform().measure(round_trip);
  EXPECT_EQ(costs.launches, 2);
  EXPECT_EQ(costs.allocations + costs.global_fences, 0);
  if (support::on_host()) {
    EXPECT_EQ(support::heap_allocations(round_trip), 0);
  }
}

}  // namespace views_test
