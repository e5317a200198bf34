// OpenFPM's files into and out of Views, and its block parser. The bytes are checked from Python.
#include "haloark/formats/openfpm.hpp"

#include <climits>

#include "haloark/checkpoint/reader.hpp"
#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/detail/openfpm_block.hpp"
#include "support/formats.hpp"

namespace {

using namespace support;
using haloark::field;
using haloark::OpenFpm;

const OpenFpm swarm_types{.position = "float64x3", .properties = {"int64", "uint8", "float32x3"}};

haloark::Record unnamed(Swarm& swarm, const haloark::Portion& portion = {}) {
  return haloark::particles("any", swarm.count,
                            {{"position", swarm.x},
                             {"property0", swarm.id},
                             {"property1", swarm.flag},
                             {"property2", swarm.moments}},
                            portion);
}

class FormatOpenFpm : public FileTest {
 protected:
  void SetUp() override { NEEDS_HDF5(); }
};

TEST_F(FormatOpenFpm, ParticlesLoadOnAnyNumberOfRanks) {
  Swarm saved = uneven_swarm();
  save(OpenFpm{}, electrons(saved));
  for (const int readers : {1, std::max(ranks() - 1, 1), ranks()}) {
    Swarm swarm;
    if (const FirstRanks first(readers); first) {
      haloark::load(exec(), first.comm(), path, swarm_types, unnamed(swarm));
    }
    EXPECT_TRUE(swarm.is_complete(particles_before(ranks())));
    EXPECT_TRUE(readers < ranks() || swarm.x.bytes() == saved.x.bytes());
  }
}

TEST_F(FormatOpenFpm, TheBytesAreThePlatformsChar) {
  using haloark::detail::Number;
  Swarm swarm = uneven_swarm();
  save(OpenFpm{}, electrons(swarm));
  EXPECT_EQ(haloark::detail::open_hdf5(path)->tree().find("/vector_dist")->type.number,
            CHAR_MIN < 0 ? Number::signed_integer : Number::unsigned_integer);
}

TEST_F(FormatOpenFpm, GridsLoadOnAnotherDecomposition) {
  const auto grid = sliced<3>({2, 7, 5}, 0);  // which leaves a third rank empty
  const NumberedField<std::int16_t, 3> narrow(grid, with_ghosts(grid, 1), Layout::left);
  const NumberedField<double, 3> wide(grid, grid.owned());
  save(OpenFpm{}, field("narrow", grid, narrow.array), field("wide", grid, wide.array));

  const auto other = sliced(grid.cells(), 1);
  const auto first = blank_field<std::int16_t>(other, Layout::right);
  const auto second = blank_field<double>(other, Layout::left);
  load(OpenFpm{.properties = {"int16", "float64"}, .dimension = 3},
       field("property0", other, first.array), field("property1", other, second.array));
  EXPECT_EQ(first.array.values(), first.unfilled);
  EXPECT_EQ(second.array.values(), second.unfilled);
}

TEST_F(FormatOpenFpm, RefusesWhatItCannotHoldAndTypesThatDoNotFit) {
  Swarm swarm(0, 5, scattered);
  EXPECT_REFUSED(save(OpenFpm{}, electrons(swarm), haloark::value("step", 1)), "step", "OpenFPM");
  save(OpenFpm{}, electrons(swarm));
  EXPECT_REFUSED(load(OpenFpm{}, unnamed(swarm)), "state.hark", "does not tell its types");
  EXPECT_REFUSED(load(OpenFpm{.position = "float64x3", .properties = {"int64"}}, unnamed(swarm)),
                 "vector_dist", "24 bytes, not 8");
}

TEST(FormatOpenFpmBlock, TrustsNoCount) {
  constexpr std::int64_t huge = std::int64_t{1} << 61;
  const auto parse = [](const std::vector<std::int64_t>& words, int dimension) {
    const std::vector<std::byte> bytes = bytes_of(words);
    const haloark::detail::BlockBytes block{std::ssize(bytes),
                                            [&](std::int64_t offset, std::span<std::byte> to) {
                                              for (std::byte& byte : to) byte = bytes.at(offset++);
                                            }};
    return dimension == 0 ? haloark::detail::parse_particle_block(block, 8, 8)
                          : std::ssize(haloark::detail::parse_grid_block(block, dimension, 8));
  };
  EXPECT_EQ(parse({1, 7, 1, 7}, 0), 1);
  EXPECT_REFUSED(parse({huge, 7, 1, 7}, 0), "claims");
  EXPECT_REFUSED(parse({-1, 7, 1, 7}, 0), "claims");
  EXPECT_REFUSED(parse({1, 7, 2, 7}, 0), "positions");
  EXPECT_EQ(parse({1, 1, 7, 1, 0, 0, 0, 0, 0, 0}, 1), 1);
  EXPECT_REFUSED(parse({1, 9, 7, 1, 0, 0, 0, 0, 0, 0}, 1), "does not fit");
  EXPECT_REFUSED(parse({1, 1, 7, 1, 0, 0, 0, 1, 0, 0}, 1), "outside");
  EXPECT_REFUSED(parse({1, 1, 7, 1, 0, 0, 0, 0, huge, 0}, 1), "impossible");
}

}  // namespace
