// `write` and `read` on real Kokkos Views: their ranks and layouts, and when they are allocated.
#include <Kokkos_DualView.hpp>

#include <haloark/haloark.hpp>

#include "support/checks.hpp"
#include "support/kokkos_platform.hpp"
#include "support/platform.hpp"

namespace object_views_test {

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;
using Kokkos::View;
using support::counting;
using support::instance;

/// Numbers a contiguous View in the order of its memory.
template <class Target>
Target numbered(const Target& view, int first = 0) {
  Kokkos::fence();
  support::platform().write(reinterpret_cast<std::byte*>(view.data()),
                            support::bytes_of(counting(view.size(), first)));
  Kokkos::fence();
  return view;
}

template <class Source>
bool holds(const Source& view, const std::vector<int>& values) {
  Kokkos::fence();
  return support::read(reinterpret_cast<const std::byte*>(view.data()),
                       view.size() * sizeof(int)) == support::bytes_of(values);
}

template <class Source, class Target>
void pass(const Source& source, Target&& target) {
  haloark::Archive<> archive;
  archive.write(instance(), source);
  archive.read(instance(), std::forward<Target>(target));
  instance().fence();
}

TEST(ObjectViews, AreAllocatedWithTheWrittenExtentsAndLabel) {
  View<int**, LayoutRight> target;
  pass(numbered(View<int**, LayoutLeft>("left", 2, 3)), target);
  EXPECT_EQ(std::pair(target.extent_int(0), target.extent_int(1)), std::pair(2, 3));
  EXPECT_EQ(target.label(), "left");
  EXPECT_TRUE(holds(target, {0, 2, 4, 1, 3, 5}));

  pass(View<int**, LayoutLeft>(), target);
  EXPECT_EQ(target.size(), 0);
}

TEST(ObjectViews, HaveAnyRank) {
  View<int> scalar;
  pass(numbered(View<int>("scalar"), 7), scalar);
  EXPECT_TRUE(holds(scalar, {7}));

  // Reversing the layout of a cube of side 2 reverses the bits of each number.
  View<int********, LayoutRight> cube;
  pass(numbered(View<int********, LayoutLeft>("cube", 2, 2, 2, 2, 2, 2, 2, 2)), cube);
  std::vector<int> reversed(256);
  for (int i = 0; i < 256; ++i) {
    for (int bit = 0; bit < 8; ++bit) reversed[i] |= (i >> bit & 1) << (7 - bit);
  }
  EXPECT_TRUE(holds(cube, reversed));
}

TEST(ObjectViews, OfTheRightExtentsAreFilledInPlace) {
  const auto table = numbered(View<int**, LayoutRight>("table", 2, 3));
  pass(Kokkos::subview(table, Kokkos::ALL, 0), Kokkos::subview(table, Kokkos::ALL, 2));
  EXPECT_TRUE(holds(table, {0, 1, 0, 3, 4, 3}));

  View<int*> target("target", 2);
  const View<int*> alias = target;
  pass(numbered(View<int*>("source", 2), 5), target);
  EXPECT_TRUE(holds(alias, {5, 6}));
}

TEST(ObjectViews, ThatCannotBeAllocatedAreChecked) {
  const auto source = numbered(View<int**>("source", 2, 3));
  const View<int**> constant("constant", 3, 2);
  View<int* [2]> fixed("fixed", 2);
  View<int**> wrapper(constant.data(), 3, 2);
  EXPECT_REFUSED(pass(source, constant), "\"constant\"", "3 x 2", "2 x 3");
  EXPECT_REFUSED(pass(source, fixed), "\"fixed\"", "2 x 2", "2 x 3");
  EXPECT_REFUSED(pass(source, wrapper), "3 x 2", "managed");
  EXPECT_REFUSED(pass(source, View<int*>("flat", 6)), "View<int32,1>", "View<int32,2>");
}

TEST(ObjectViews, ThatShareStorageComeApart) {
  std::vector<View<int*>> targets(2, View<int*>("shared", 1));
  pass(std::vector{numbered(View<int*>("a", 1), 1), numbered(View<int*>("b", 1), 2)}, targets);
  EXPECT_TRUE(holds(targets[0], {1}));
  EXPECT_TRUE(holds(targets[1], {2}));
}

TEST(ObjectViews, PassBetweenHostAndDevice) {
  View<int*, Kokkos::HostSpace> on_host;
  pass(numbered(View<int*>("source", 3)), on_host);
  EXPECT_EQ(std::vector(on_host.data(), on_host.data() + on_host.size()), counting<int>(3));
  View<const int*> read_only;
  pass(on_host, read_only);
  EXPECT_TRUE(holds(read_only, {0, 1, 2}));
}

TEST(ObjectViews, ADualViewIsAllocatedWholeAndMarkedForSyncing) {
  Kokkos::DualView<int*> both("both", 1);
  pass(numbered(View<int*>("source", 2), 4), both);
  both.sync_host();
  EXPECT_EQ(std::vector(both.view_host().data(), both.view_host().data() + both.view_host().size()),
            counting(2, 4));
}

}  // namespace object_views_test
