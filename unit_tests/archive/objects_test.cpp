// `write` and `read`. Real Kokkos Views are in kokkos/object_views_test.cpp.
#include <forward_list>
#include <queue>
#include <stack>
#include <unordered_set>
#include <valarray>

#include "fuzz/host_object.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/whole_view.hpp"

namespace objects_test {

struct Bunch {
  std::string name;
  std::int64_t step = 0;
  support::WholeView<double> x;

  template <class A>
  void serialize(A& archive) {
    archive(name, step, x);
  }
};

struct Free {
  std::string text;
};
template <class A>
void serialize(A& archive, Free& object) {
  archive(object.text);
}

struct FreeWithVersion {
  std::string text;
};
template <class A>
void serialize(A& archive, FreeWithVersion& object, unsigned /*version*/) {
  archive & object.text;
}

struct InBoost {
  int kept = 0;
  int scratch = 0;
};

/// Two releases of one type. The second has gained a member.
template <unsigned release>
struct Grid {
  int cells = 0;
  int ghosts = -1;

  template <class A>
  void serialize(A& archive, const unsigned version) {
    archive & cells;
    if (version >= 1) archive & ghosts;
  }
};

struct Point {
  float x, y;
};
struct Colour {
  float red, green;
};

}  // namespace objects_test

namespace boost::serialization {
template <class A>
void serialize(A& archive, objects_test::InBoost& object, const unsigned /*version*/) {
  archive & object.kept;
}
}  // namespace boost::serialization

template <unsigned release>
struct haloark::ObjectTraits<objects_test::Grid<release>> {
  static constexpr unsigned version = release;
};

namespace objects_test {

using namespace support;

struct AfterALongArray {
  char name[100];
  double* values;
};
struct InAVariant {
  std::variant<int, const char*> choice;
};
struct WithOtherSerialize {
  int number;
  std::string serialize() const { return std::to_string(number); }
};
class WithPrivateSerialize {
  template <class A>
  void serialize(A& /*archive*/) {}
};
static_assert(!haloark::detail::Plain<AfterALongArray> && !haloark::detail::Plain<InAVariant> &&
              !haloark::detail::Plain<WithPrivateSerialize> &&
              haloark::detail::Plain<WithOtherSerialize>);

template <class T>
T round_trip(const T& object, T target = {}) {
  Archive archive;
  archive.write(exec(), object);
  archive.read(exec(), target);
  EXPECT_EQ(archive.remaining(), 0);
  return target;
}

Archive holding(const std::vector<std::byte>& bytes) {
  Archive archive;
  archive.resize(exec(), bytes.size());
  if (!bytes.empty()) platform().write(archive.data(), bytes);
  return archive;
}

template <class... Objects>
std::vector<std::byte> written(const Objects&... objects) {
  Archive archive;
  archive.write(exec(), objects...);
  return contents(archive);
}

TEST(Objects, OfEveryKindComeBackAndReplaceWhatWasThere) {
  EXPECT_TRUE(round_trip(HostObject::sample()) == HostObject::sample());
  EXPECT_TRUE(round_trip(HostObject(), HostObject::sample()) == HostObject());

  EXPECT_EQ(round_trip(std::forward_list{1, 2}, {3}), (std::forward_list{1, 2}));
  EXPECT_EQ(round_trip(std::unordered_multiset{1, 1, 2}), (std::unordered_multiset{1, 1, 2}));
  EXPECT_EQ(round_trip(std::valarray{1.5, 2.5}).sum(), 4);
  EXPECT_EQ(round_trip(std::u16string(u"wide")), u"wide");
  EXPECT_EQ(round_trip(std::stack(std::deque{1, 2})), std::stack(std::deque{1, 2}));
  EXPECT_EQ(round_trip(std::priority_queue(std::less<>(), std::vector{1, 3, 2})).top(), 3);
  Archive archive;
  archive.write(exec(), std::priority_queue(std::less<>(), std::vector{1, 3, 2}),
                std::pair(4, 'c'));
  std::priority_queue<int, std::vector<int>, std::greater<>> least_first;
  int number = 0;
  char letter = 0;
  archive.read(exec(), least_first, std::pair<int&, char&>(number, letter));
  EXPECT_EQ(std::tuple(least_first.top(), number, letter), std::tuple(1, 4, 'c'));
  const std::multimap<int, char> repeats{{1, 'b'}, {1, 'a'}, {0, 'c'}};
  EXPECT_EQ(round_trip(repeats), repeats);
}

TEST(Objects, TakeEachSpellingOfSerialize) {
  EXPECT_EQ(round_trip(Free{"free"}).text, "free");
  EXPECT_EQ(round_trip(FreeWithVersion{"versioned"}).text, "versioned");
  const InBoost copy = round_trip(InBoost{1, 2});
  EXPECT_EQ(std::pair(copy.kept, copy.scratch), std::pair(1, 0));
}

TEST(Objects, AreReadWithTheVersionThatWasWritten) {
  Archive archive;
  archive.write(exec(), Grid<0>{8, 2}, Grid<1>{16, 3});
  Grid<1> grid;
  archive.read(exec(), grid);
  EXPECT_EQ(std::pair(grid.cells, grid.ghosts), std::pair(8, -1));
  Grid<0> old;
  EXPECT_REFUSED(archive.read(exec(), old), "Grid of version 1", "version 0");
  archive.read(exec(), grid);
  EXPECT_EQ(std::pair(grid.cells, grid.ghosts), std::pair(16, 3));
}

// Checkpoints store these bytes, so they must never change. They follow docs/checkpoint-format.md.
TEST(Objects, HaveTheSpecifiedBytes) {
  std::string expected;
  const auto number = [&](std::uint64_t value, int bytes) {
    for (int i = 0; i < bytes; ++i) expected += static_cast<char>(value >> (8 * i));
  };
  const auto text = [&](const std::string& letters) {
    number(letters.size(), 8);
    expected += letters;
  };
  using namespace std::string_literals;
  const std::string names = "Bunch\0string\0int64\0View<float64,1>\0map<int16,optional<bool>>\0"s;

  expected = "harkobj1";
  number(78, 8);  // values
  number(66, 8);  // names, up to a multiple of 16
  number(16, 8);  // Views
  number(0, 2);   // Bunch
  number(0, 4);   // its version
  number(50, 8);  // and its length
  number(1, 2);
  text("e-");
  number(2, 2);
  number(7, 8);
  number(3, 2);
  text("x");
  number(0, 1);  // it has storage
  number(2, 8);  // extent
  number(0, 8);  // offset
  number(4, 2);
  number(1, 8);  // one entry
  number(5, 2);
  number(0x0101, 2);  // which has a value, and that is true
  expected += names + std::string(66 - names.size(), '\0');
  number(0x3ff0000000000000, 8);
  number(0xc000000000000000, 8);
  const std::vector<std::byte> bytes = bytes_of(std::vector(expected.begin(), expected.end()));

  using Map = std::map<std::int16_t, std::optional<bool>>;
  EXPECT_EQ(written(Bunch{"e-", 7, {"x", {1, -2}}}, Map{{5, true}}), bytes);
  Bunch bunch;
  Map map;
  holding(bytes).read(exec(), bunch, map);
  EXPECT_EQ(bunch.x.values(), (std::vector<double>{1, -2}));
  EXPECT_EQ(map, (Map{{5, true}}));
}

TEST(Objects, ShareTheCursorsWithSerializeAndAreReadInAnyGroups) {
  const auto odd = array_of<char>("odd", {1, 2, 3});
  Archive archive;
  archive.serialize(exec(), odd, 3);
  archive.write(exec(), 1, WholeView<double>("x", {0.5}));
  archive.write(exec(), std::string("two"));
  archive.serialize(exec(), odd, 2);

  int number = 0;
  WholeView<double> x;
  std::string text;
  EXPECT_REFUSED(archive.read(exec(), number), "int32", "`deserialize`");
  archive.deserialize(exec(), odd, 3);
  archive.read(exec(), number);
  EXPECT_REFUSED(archive.deserialize(exec(), odd, 1), "amid the objects");
  archive.read(exec(), x, text);
  EXPECT_EQ(archive.remaining(), 2);
  EXPECT_EQ(std::tuple(number, x.values(), text), std::tuple(1, std::vector{0.5}, "two"));
  archive.deserialize(exec(), odd, 2);
  EXPECT_REFUSED(archive.read(exec(), number), "no bytes left");
}

TEST(Objects, OfAnotherTypeAreRefusedAndNothingChanges) {
  Archive archive;
  archive.write(exec(), std::string("new"), WholeView<int>("x", {1, 2}), Point{1, 2}, Bunch{});
  std::string text = "old";
  WholeView<int> x("x", {8, 9});
  WholeView<float> floats;
  Colour colour{};
  Point point{};
  Free other;
  std::vector<char> letters;
  EXPECT_REFUSED(archive.read(exec(), letters), "vector<char>", "string");
  EXPECT_REFUSED(archive.read(exec(), text, floats), "View<float32,1>", "View<int32,1>");
  EXPECT_REFUSED(archive.read(exec(), text, x, colour), "Colour", "Point");
  EXPECT_REFUSED(archive.read(exec(), text, x, point, other), "Free", "Bunch");
  EXPECT_EQ(text, "old");
  EXPECT_EQ(x.values(), (std::vector{8, 9}));
  EXPECT_EQ(archive.remaining(), archive.size());

  archive.read(exec(), text, x, point);
  EXPECT_EQ(x.values(), (std::vector{1, 2}));
}

template <class... Members>
struct Changing {
  std::tuple<Members...> members;

  template <class A>
  void serialize(A& archive) {
    std::apply(archive, members);
  }
};

TEST(Objects, WithOtherMembersAreRefused) {
  Archive archive;
  archive.write(exec(), Changing<int, double>{});
  Changing<int> fewer;
  Changing<int, double, char> more;
  Changing<double, int> swapped;
  EXPECT_REFUSED(archive.read(exec(), fewer), "Changing", "more members", "float64");
  EXPECT_REFUSED(archive.read(exec(), more), "char in Changing", "fewer members");
  EXPECT_REFUSED(archive.read(exec(), swapped), "float64 in Changing", "int32");
  EXPECT_EQ(archive.remaining(), archive.size());
}

struct Throwing {
  template <class A>
  void serialize(A& archive) {
    archive(1);
    throw std::logic_error("half way");
  }
};

TEST(Objects, ThatThrowLeaveTheArchiveAsItWas) {
  Archive archive;
  archive.write(exec(), 5);
  const std::vector<std::byte> before = contents(archive);
  EXPECT_THROW(archive.write(exec(), 6, Throwing()), std::logic_error);
  EXPECT_EQ(contents(archive), before);
}

TEST(Objects, NestUpToTheLimit) {
  const Tree tree = tree_of(haloark::max_object_depth);
  EXPECT_TRUE(round_trip(tree) == tree);
  EXPECT_REFUSED(written(tree_of(haloark::max_object_depth + 1)), "Tree", "nest 64 deep");
}

TEST(Objects, CheckALengthBeforeTheyAllocate) {
  std::vector<std::byte> bytes = written(std::vector{1, 2, 3});
  bytes.at(32 + 2 + 5) = std::byte{1};
  std::vector<int> numbers{9};
  EXPECT_REFUSED(holding(bytes).read(exec(), numbers), "1099511627779 elements", "damaged");
  EXPECT_EQ(numbers, std::vector{9});

  bytes = written(WholeView<int>("", {1}));
  bytes.at(32 + 2 + 8 + 1 + 5) = std::byte{1};
  WholeView<int> view;
  EXPECT_REFUSED(holding(bytes).read(exec(), view), "4398046511108 bytes", "damaged");
}

// scripts/fuzz does this at length.
TEST(Objects, ThatAreDamagedAreReadOrRefusedWithTheCursorInPlace) {
  const std::vector<std::byte> sound =
      written(HostObject::sample(), Bunch{"b", 1, {"x", {1, 2, 3}}});
  check_property(300, [&] {
    std::vector<std::byte> bytes = sound;
    const bool is_cut = draw(0, 3) == 0;
    const std::int64_t place = draw(0, std::ssize(bytes) - 1);
    bytes[place] = static_cast<std::byte>(draw(0, 255));
    if (is_cut) bytes.resize(place);
    Archive archive = holding(bytes);
    HostObject object;
    Bunch bunch;
    const bool refused = is_refused([&] { archive.read(exec(), object, bunch); }, {});
    return refused ? archive.remaining() == bytes.size() : !is_cut;
  });
}

TEST(Objects, WithoutAnInstanceAreFinishedOnReturn) {
  const Bunch bunch{"b", 1, {"x", {1, 2}}};
  Bunch copy{"", 0, {"x", {0, 0}}};
  fence();
  Archive archive;
  archive.write(bunch);
  EXPECT_TRUE(platform().is_idle());
  archive.read(copy);
  EXPECT_TRUE(platform().is_idle());
  EXPECT_EQ(copy.x.values(), bunch.x.values());
}

TEST(Objects, MayHoldViewsThatOnlyTheHostReaches) {
  using HostView = WholeView<int, true>;
  const auto copy = round_trip(std::pair(HostView("a", {1, 2, 3}), WholeView<int>("b", {4})));
  EXPECT_EQ(copy.first.values(), (std::vector{1, 2, 3}));
  EXPECT_EQ(copy.second.values(), std::vector{4});
}

TEST(Objects, OfManyQueuedWritesKeepTheirOwnValues) {
  Archive archive;
  archive.reserve(exec(), 1 << 20);
  for (int i = 0; i < 20; ++i) archive.write(exec(), counting(5000, i));
  for (int i = 0; i < 20; ++i) {
    std::vector<int> numbers;
    archive.read(exec(), numbers);
    EXPECT_TRUE(numbers == counting(5000, i));
  }
}

TEST(Costs, AWriteTakesOneUploadAndOneLaunchAndAReadTwoDownloads) {
  const std::vector<Bunch> bunches(3, Bunch{"b", 1, {"x", counting<double>(10'000)}});
  std::vector<WholeView<double>> views(3, bunches[0].x);
  Archive archive;
  archive.write(exec(), bunches, views, HostObject::sample());
  archive.clear();
  fence();

  const Costs writing =
      platform().measure([&] { archive.write(exec(), bunches, views, HostObject::sample()); });
  EXPECT_EQ(writing.launches, 1);
  EXPECT_EQ(writing.fences + writing.global_fences + writing.allocations, 0);
  EXPECT_LE(writing.uploads, 1);
  EXPECT_LE(writing.uploaded_bytes, 2000);
  EXPECT_EQ(writing.downloads + writing.pageable_copies, 0);

  std::vector<Bunch> copies;
  HostObject object;
  const Costs reading = platform().measure([&] { archive.read(exec(), copies, views, object); });
  EXPECT_LE(reading.downloads, 2);
  EXPECT_LE(reading.downloaded_bytes, 2000);
  EXPECT_EQ(reading.uploads + reading.pageable_copies, 0);
  EXPECT_TRUE(copies.at(2).x.values() == counting<double>(10'000));
}

}  // namespace objects_test
