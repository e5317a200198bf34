#include <limits>

#include "support/array.hpp"
#include "support/platform.hpp"

namespace {

using namespace support;
using haloark::Box;

constexpr std::size_t huge = std::numeric_limits<std::size_t>::max();

/// After each refusal, nothing has changed and the Archive still works.
class Refusal : public testing::Test {
 protected:
  void SetUp() override {
    archive.serialize(exec(), source, 10);
    fence();
    capacity = archive.capacity();
  }

  void TearDown() override {
    EXPECT_EQ(archive.size(), 80);
    EXPECT_EQ(archive.capacity(), capacity);
    EXPECT_EQ(target.values(), std::vector(3, -1.0));
    archive.deserialize(exec(), target, 10);
    EXPECT_EQ(target.values(), source.values());
  }

  const Array<double> source = array_of("mass", counting(10, 1.0));
  Array<double> target = array_of("weight", std::vector(3, -1.0));
  Archive archive;
  std::size_t capacity = 0;
};

TEST_F(Refusal, ReadingPastTheWriteCursor) {
  EXPECT_REFUSED(archive.deserialize(target, 11), "\"weight\"", "11", "88", "80");
  EXPECT_REFUSED(archive.deserialize({target, source}, 6), "\"mass\"", "48", "32");
}

TEST_F(Refusal, MoreThanTheSourceHas) {
  EXPECT_REFUSED(archive.serialize(source, 11), "\"mass\"", "11", "10");
  EXPECT_REFUSED(archive.serialize(source, 8, 3), "\"mass\"", "offset 8", "10");
  EXPECT_REFUSED(archive.serialize({source, target}, 4), "\"weight\"", "4", "3");
}

TEST_F(Refusal, SizesThatOverflow) {
  EXPECT_REFUSED(archive.serialize(source, huge, 2), "\"mass\"");
  EXPECT_REFUSED(archive.deserialize(target, huge / 8 + 2), "\"weight\"", "overflows");
  EXPECT_REFUSED(archive.deserialize(target, huge, 2), "\"weight\"");
  EXPECT_REFUSED(archive.deserialize(target, huge / 2, 2), "\"weight\"", "overflows");
  EXPECT_REFUSED(archive.reserve(huge), "cannot allocate");
  EXPECT_REFUSED(archive.resize(huge), "cannot allocate");
}

TEST_F(Refusal, AShortViewThatCannotGrow) {
  Array<double> strided("strided", {3}, Layout::strided);
  EXPECT_REFUSED(archive.deserialize({target, strided}, 5), "\"strided\"", "3", "5");
  EXPECT_REFUSED(archive.deserialize(std::as_const(target), 5), "\"weight\"", "3", "5");
}

TEST_F(Refusal, AViewThatThereIsNoMemoryToGrow) {
  if (on_host()) GTEST_SKIP() << "a sanitizer would report the allocation";
  EXPECT_REFUSED(archive.deserialize(target, std::size_t{1} << 45U, 1), "\"weight\" cannot grow");
}

TEST_F(Refusal, ABoxOutsideTheView) {
  EXPECT_REFUSED(archive.serialize(source, Box<1>{{-1}, {2}}), "\"mass\"", "[-1, 2)", "10");
  EXPECT_REFUSED(archive.deserialize(target, Box<1>{{0}, {4}}), "\"weight\"", "[0, 4)", "3");
  EXPECT_REFUSED(archive.serialize(source, Box<1>{{5}, {2}}), "[5, 2)");
  EXPECT_REFUSED((archive.serialize(source, Box<2>{{}, {1, 1}})), "rank 2", "rank 1");
}

TEST_F(Refusal, AnIndexOutsideTheView) {
  const auto beyond = array_of<int>("beyond", {3});
  const auto negative = array_of<std::int64_t>("negative", {-2});
  fence();
  EXPECT_REFUSED(archive.deserialize(target, beyond, 1), "\"weight\"", "index 3");
  EXPECT_REFUSED(archive.deserialize(target, negative, 1), "\"weight\"", "index -2");
  EXPECT_REFUSED(archive.serialize(source, beyond, 2), "\"beyond\"", "2", "1");
}

TEST(BadIndex, TwiceInAScatterIsRefused) {
  using Triple = haloark::Vector<double, 3>;
  const auto x = array_of("x", std::vector<Triple>(6));
  const auto id = array_of("id", counting<int>(6));
  const auto repeating = array_of<int>("repeating", {4, 1, 4});
  const auto distinct = array_of<int>("distinct", {5, 4, 1});
  fence();
  Archive archive;
  archive.serialize({id, x}, repeating, 3);  // a gather may repeat
  EXPECT_REFUSED(archive.deserialize({id, x}, repeating, 3), "index 4 twice");
  EXPECT_REFUSED(archive.deserialize(x, repeating, 3), "index 4 twice");
  for (int again = 0; again < 2; ++again) {
    archive.deserialize({id, x}, distinct, 3);
    archive.rewind();
  }
  EXPECT_EQ(id.values(), (std::vector{0, 4, 2, 3, 1, 4}));
}

// Several threads share a list of this length.
TEST(BadIndex, IsFoundAnywhereInALongList) {
  constexpr int count = 100'000;
  const auto id = array_of("id", counting<int>(count));
  const auto with_last = [&](int last) {
    std::vector<int> entries = counting<int>(count);
    entries.back() = last;
    return array_of("list", entries);
  };
  const auto repeating = with_last(7);
  const auto beyond = with_last(count);
  fence();
  Archive archive;
  EXPECT_REFUSED(archive.serialize(id, beyond, count), "index 100000");
  archive.serialize(id, count);
  EXPECT_REFUSED(archive.deserialize(id, repeating, count), "index 7 twice");
}

TEST(BadIndex, OnAnInstanceIsReportedByTheNextCallAtTheLatest) {
  const auto source = array_of("source", counting<int>(4));
  const auto indices = array_of<int>("indices", {1, 77});
  Archive archive;
  const auto gather_then_append = [&] {
    archive.serialize(exec(), source, indices, 2);
    fence();
    archive.serialize(exec(), source, 1);
  };
  EXPECT_REFUSED(gather_then_append(), "77");
  archive.clear();
  archive.serialize(exec(), source, 4);
  EXPECT_EQ(contents(archive), source.bytes());
}

}  // namespace
