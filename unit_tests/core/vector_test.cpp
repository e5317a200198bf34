#include "haloark/core/vector.hpp"

#include <gtest/gtest.h>

#include <type_traits>

#include "haloark/core/box.hpp"
#include "haloark/core/element.hpp"

namespace {

using haloark::Box;
using haloark::Vector;
using Vec3 = Vector<double, 3>;

static_assert(std::is_trivially_copyable_v<Vec3> && std::is_standard_layout_v<Vec3>);
static_assert(sizeof(Vec3) == 24 && sizeof(Vector<char, 7>) == 7);

TEST(Vector, WorksComponentByComponent) {
  const Vec3 a{1, 2, 3};
  const Vec3 b{4, 8, 12};
  EXPECT_EQ(a + b, (Vec3{5, 10, 15}));
  EXPECT_EQ(b - a, (Vec3{3, 6, 9}));
  EXPECT_EQ(a * b, (Vec3{4, 16, 36}));
  EXPECT_EQ(b / a, Vec3::filled(4));
  EXPECT_EQ(-a, (Vec3{-1, -2, -3}));
  EXPECT_EQ(4 * a, b);
  EXPECT_EQ(a * 4, b);
  EXPECT_EQ(b / 4, a);
  EXPECT_NE(a, b);
  EXPECT_EQ(dot(a, b), 56);
}

TEST(Vector, EmptyBracesGiveZeros) {
  Vector<int, 5> v{};
  v[4] += 2;
  EXPECT_EQ(v, (Vector<int, 5>{0, 0, 0, 0, 2}));
}

TEST(Box, IsHalfOpen) {
  const Box<2> box{{1, -2}, {4, 3}};
  EXPECT_EQ(box.size(), 15);
  EXPECT_TRUE(box.contains({1, -2}));
  EXPECT_FALSE(box.contains({4, 0}));
  EXPECT_TRUE((Box<2>{{3, 3}, {1, 1}}).empty());
}

TEST(ElementType, NamesScalarsAndComponents) {
  using haloark::detail::element_type;
  struct Opaque {
    char letters[5];
  };
  EXPECT_EQ(type_name(element_type<std::uint16_t>()), "uint16");
  EXPECT_EQ(type_name(element_type<Vector<Vector<float, 2>, 3>>()), "float32x6");
  EXPECT_EQ(type_name(element_type<Opaque>()), "bytex5");
}

}  // namespace
