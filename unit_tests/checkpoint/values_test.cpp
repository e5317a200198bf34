// Values and Archives: their types, and whether the ranks agree on them.
#include <array>
#include <complex>
#include <cstring>
#include <limits>
#include <optional>

#include "haloark/checkpoint/reader.hpp"
#include "support/files.hpp"

namespace {

using namespace support;
using haloark::rank_value;
using haloark::value;
using Values = FileTest;

TEST_F(Values, AStructThatDiffersBetweenRanksIsNoSharedValue) {
  struct Generator {
    int state;
  };
  save(value("generator", Generator{1}));
  if (ranks() > 1) {
    EXPECT_REFUSED(save(value("generator", Generator{rank()})), "rank_value");
  }
}

struct Clock {
  double time;
  long step;
};

struct Gappy {
  char flag;
  long double sum;
  Clock clock;
  std::int16_t counts[3];
};

TEST_F(Values, AValueWithFloatsOrPaddingThatDiffersBetweenRanksIsRefused) {
  NEEDS_RANKS(2);
  const std::int16_t odd = is_last_rank() ? 1 : 0;
  const long double tiny = odd * std::numeric_limits<long double>::epsilon();
  for (const haloark::Record& record :
       {value("v", Clock{0.5 * odd, 1}), value("v", Clock{0.5, odd}), value("v", 1 + tiny),
        value("v", std::array<long double, 2>{1, 1.0L - 2 * odd}),
        value("v", Gappy{static_cast<char>(odd), 1, {}, {}}),
        value("v", Gappy{0, 1 + tiny, {}, {}}),
        value("v", std::vector{Gappy{}, Gappy{0, 1, {}, {0, 0, odd}}})}) {
    EXPECT_REFUSED(save(record), "\"v\"", "rank_value");
  }
}

TEST_F(Values, EqualValuesWithDifferentPaddingAreSaved) {
  std::vector<Gappy> list(2);
  std::optional<double> none;
  std::memset(static_cast<void*>(list.data()), rank() + 1, 2 * sizeof(Gappy));
  std::memset(static_cast<void*>(&none), rank() + 1, sizeof(double));  // the value that it lacks
  for (Gappy& each : list) {
    each.flag = 'f';
    each.sum = 0.25;
    each.clock = {0.5, 7};
    std::ranges::fill(each.counts, 3);
  }
  save(value("list", list), value("sum", list[1].sum), value("none", none));
  Gappy loaded{};
  list.clear();
  load(value("list", list), value("sum", loaded.sum));
  EXPECT_EQ(loaded.sum, 0.25);
  EXPECT_EQ(list.at(1).clock.step, 7);
}

TEST_F(Values, KeepsValuesOfEveryKind) {
  const std::string odd_name = "a \"quoted\"\n\\ näme";
  const std::string text("text with \0 and \xff", 17);
  save(value(odd_name, text), value("list", std::vector{1.5F, 2.5F}),
       value("none", std::vector<int>{}), value("vector", Vec3{1, 2, 3}),
       value("literal", "words"));
  std::string loaded_text;
  std::string literal;
  std::vector<float> list;
  std::vector<int> none{1};
  Vec3 vector{};
  load(value(odd_name, loaded_text), value("list", list), value("none", none),
       value("vector", vector), value("literal", literal));
  EXPECT_EQ(loaded_text, text);
  EXPECT_EQ(literal, "words");
  EXPECT_EQ(list, (std::vector{1.5F, 2.5F}));
  EXPECT_TRUE(none.empty());
  EXPECT_EQ(vector, (Vec3{1, 2, 3}));
}

TEST_F(Values, SmallArraysHaveTheirElementsType) {
  const double plain[2]{1.5, 2.5};
  save(value("fixed", std::array<std::int16_t, 4>{1, 2, 3, 4}), value("plain", plain),
       value("complex", std::complex<float>(1, -1)));
  const haloark::Reader file(MPI_COMM_WORLD, path);
  EXPECT_EQ(file.record("fixed").type, "int16");
  EXPECT_EQ(file.record("fixed").components, 4);
  EXPECT_EQ(file.record("complex").type, "float32");
  std::array<double, 2> loaded{};
  file.load(exec(), value("plain", loaded));
  EXPECT_EQ(loaded, (std::array{1.5, 2.5}));
}

TEST_F(Values, AnyRankReadsAnyWritersValues) {
  const auto list_of = [](int writer) { return counting<int>(writer, 100 * writer); };
  save(rank_value("seed", 7 * rank()), rank_value("list", list_of(rank())),
       rank_value("host", std::string(rank(), 'n')));
  int seed = -1;
  std::vector<int> list{9};
  load(rank_value("seed", seed), rank_value("list", list));
  EXPECT_EQ(seed, 7 * rank());
  EXPECT_EQ(list, list_of(rank()));

  int last_seed = -1;
  std::string host;
  load(rank_value("seed", seed, next_rank()), rank_value("seed", last_seed, ranks() - 1),
       rank_value("host", host, next_rank()));
  EXPECT_EQ(seed, 7 * next_rank());
  EXPECT_EQ(last_seed, 7 * (ranks() - 1));
  EXPECT_EQ(host, std::string(next_rank(), 'n'));

  EXPECT_REFUSED(load(rank_value("seed", seed, ranks())), "\"seed\"", "no writer");
  EXPECT_REFUSED(load(value("seed", seed)), "for each rank");
  EXPECT_REFUSED(load(rank_value("list", seed)), "a list of 0");
  if (ranks() == 1) return;
  EXPECT_REFUSED(haloark::load(exec(), MPI_COMM_SELF, path, rank_value("seed", seed)),
                 "name the writer");
}

TEST_F(Values, KeepsArchivesSharedOrOneARank) {
  Archive shared;
  Archive own;
  shared.serialize(exec(), array_of("shared", counting<float>(70)), 70);
  own.serialize(exec(), array_of("own", counting<int>(50, rank())), 10 * rank() % 50);
  save(haloark::Checkpoint{.piece_bytes = 33}, haloark::archive("shared", std::as_const(shared)),
       haloark::rank_archive("own", own));

  Archive loaded;
  Archive next;
  next.serialize(exec(), array_of("old", counting<int>(3)), 3);
  load(haloark::archive("shared", loaded), haloark::rank_archive("own", next, next_rank()));
  EXPECT_EQ(contents(loaded), bytes_of(counting<float>(70)));
  EXPECT_EQ(loaded.remaining(), 280);
  EXPECT_EQ(contents(next), bytes_of(counting<int>(10 * next_rank() % 50, next_rank())));
  if (ranks() > 1) {
    EXPECT_REFUSED(save(haloark::archive("own", own)), "\"own\"", "rank_archive");
  }
}

}  // namespace
