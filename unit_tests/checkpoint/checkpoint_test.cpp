// What comes back, and where.
#include <array>
#include <limits>
#include <optional>

#include "haloark/checkpoint/reader.hpp"
#include "support/block_field.hpp"
#include "support/cells.hpp"
#include "support/cluster_shim.hpp"
#include "support/file_shim.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using haloark::field;
using haloark::Portion;
using haloark::value;
using Checkpoint = FileTest;

void save_sample(MPI_Comm comm, const Path& path) {
  const auto grid = uneven_grid(comm);
  const NumberedField<float, 3> rho(grid, with_ghosts(grid, 1),
                                    rank() % 2 == 0 ? Layout::left : Layout::right);
  Swarm swarm = uneven_swarm();
  haloark::save(exec(), comm, path, haloark::Checkpoint{.piece_bytes = 200}, value("step", 7),
                field("rho", grid, rho.array), electrons(swarm));
}

TEST_F(Checkpoint, LoadsOnAnyNumberOfRanksIntoAnyLayout) {
  for (const int writers : {1, (ranks() + 1) / 2, ranks()}) {
    if (const FirstRanks first(writers); first) save_sample(first.comm(), path);
    for (const int readers : {1, std::max(ranks() - 1, 1), ranks()}) {
      const FirstRanks first(readers);
      Swarm swarm;
      if (first) {
        const auto grid = uneven_grid(first.comm());
        const NumberedField<float, 3> rho(grid, with_ghosts(grid, 2), Layout::strided);
        rho.array.assign(std::vector<float>(rho.filled.size(), sentinel));
        int step = 0;
        haloark::load(exec(), first.comm(), path, electrons(swarm), field("rho", grid, rho.array),
                      value("step", step));
        EXPECT_TRUE(platform().is_idle());
        EXPECT_EQ(step, 7);
        EXPECT_EQ(rho.array.values(), rho.unfilled);
      }
      EXPECT_TRUE(swarm.is_complete(particles_before(writers)));
    }
  }
}

TEST_F(Checkpoint, AListOfRecordsFollowsItsVariables) {
  const auto line_of = [](std::int64_t cells) {
    return haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {cells * ranks()}, haloark::bounded);
  };
  auto grid = line_of(1);
  auto u = array_of<int>("u", {1});
  const std::vector records{field("u", grid, u), haloark::field_with_walls("w", grid, 0, u)};
  grid = line_of(3);
  u = array_of<int>("u", {4, 5, 6});
  save(records);
  for (const char* name : {"u", "w"}) {
    const auto loaded = array_of<int>("loaded", {0, 0, 0});
    load(field(name, grid, loaded));
    EXPECT_EQ(loaded.values(), u.values());
  }
}

TEST_F(Checkpoint, AReaderKnowsASpeciesByItsName) {
  save_sample(MPI_COMM_WORLD, path);
  const haloark::Reader file(MPI_COMM_WORLD, path);
  EXPECT_TRUE(file.contains("electrons"));
  EXPECT_FALSE(file.contains("electron"));
  EXPECT_EQ(file.counts("electrons").back(), 30 * (ranks() - 1));
  EXPECT_EQ(file.record("electrons/id").species, "electrons");
}

TEST_F(Checkpoint, ParticlesComeBackInPlaceOnAsManyRanks) {
  save_sample(MPI_COMM_WORLD, path);
  Swarm swarm;
  load(electrons(swarm));
  const Swarm expected = uneven_swarm();
  EXPECT_EQ(swarm.numbers(), expected.numbers());
  EXPECT_EQ(swarm.x.bytes(), expected.x.bytes());
}

TEST_F(Checkpoint, ARecordMayNeedSeveralPieces) {
  const std::int64_t size = rank() == 0 ? 1'200'001 : 3;
  const auto saved = array_of("saved", counting(size, 0.5 + rank()));
  save(haloark::particles("many", size, {{"weight", saved}}));
  Array<double> loaded("loaded", {0});
  std::int64_t count = 0;
  load(haloark::particles("many", count, {{"weight", loaded}}));
  EXPECT_EQ(count, size);
  EXPECT_TRUE(loaded.bytes() == saved.bytes());
}

TEST_F(Checkpoint, SaysWhatItHoldsAndHowItWasCut) {
  save_sample(MPI_COMM_WORLD, path);
  const haloark::Reader file(MPI_COMM_WORLD, path);
  Names names;
  for (const haloark::RecordInfo& record : file.records()) names.push_back(record.name);
  EXPECT_EQ(names, (Names{"step", "rho", "electrons/position", "electrons/id", "electrons/flag",
                          "electrons/moments"}));
  EXPECT_EQ(file.writers(), ranks());
  EXPECT_FALSE(file.contains("time"));
  EXPECT_EQ(file.record("rho").kind, haloark::RecordKind::field);
  EXPECT_EQ(file.record("rho").shape, (Extents{11, 7, 5}));
  EXPECT_EQ(file.counts("electrons/id").back(), 30 * (ranks() - 1));

  const auto saved = file.decomposition<3>("rho");
  const auto again = haloark::Decomposition<3>::from_boxes(MPI_COMM_WORLD, saved.cells,
                                                           saved.periodic, saved.blocks[rank()]);
  EXPECT_EQ(again.owned(), uneven_grid().owned());
  EXPECT_TRUE(again.is_periodic(2));
  EXPECT_REFUSED(file.decomposition<2>("rho"), "3 dimensions");
  EXPECT_REFUSED(file.decomposition<3>("step"), "does not tell");
}

TEST_F(Checkpoint, AGridOnTheRanksInAnotherOrderCostsNothingQuadratic) {
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank(), &reversed);
  const auto grid = uneven_grid(reversed);
  MPI_Comm_free(&reversed);
  const NumberedField<float, 3> rho(grid, grid.owned());
  cluster_shim() = {};
  save(field("rho", grid, rho.array));
  load(field("rho", grid, rho.array));
  EXPECT_LE(cluster_shim().most_ranks_looked_up, 1);
  EXPECT_EQ(haloark::Reader(MPI_COMM_WORLD, path).decomposition<3>("rho").blocks[rank()].at(0),
            grid.owned());
}

TEST_F(Checkpoint, AGridOnOtherRanksIsRefused) {
  NEEDS_RANKS(4);
  const FirstRanks four(4);
  if (!four) return;
  MPI_Comm row = MPI_COMM_NULL;
  MPI_Comm column = MPI_COMM_NULL;
  MPI_Comm_split(four.comm(), rank() / 2, 0, &row);
  MPI_Comm_split(four.comm(), rank() % 2, 0, &column);
  const auto grid = uneven_grid(column);
  const NumberedField<float, 3> rho(grid, grid.owned());
  for (MPI_Comm other : {row, four.comm()}) {
    EXPECT_REFUSED(haloark::save(exec(), other, path, field("rho", grid, rho.array)),
                   "other ranks");
  }
  MPI_Comm_free(&row);
  MPI_Comm_free(&column);
}

TEST_F(Checkpoint, ParticlesComeInAnyPortionWithTheirOrigins) {
  save_sample(MPI_COMM_WORLD, path);
  const auto grid = uneven_grid();
  const std::int64_t total = particles_before(ranks());
  const auto expect = [&](MPI_Comm comm, const Portion& portion, std::int64_t first,
                          std::int64_t end) {
    Swarm swarm;
    const auto result = haloark::load(exec(), comm, path, electrons(swarm, portion));
    EXPECT_EQ(swarm.numbers(), counting<std::int64_t>(end - first, first));
    std::int64_t next = first;
    for (const haloark::Origin& origin : result.origins.at("electrons")) {
      EXPECT_EQ(first + origin.first, next);
      EXPECT_GE(next, particles_before(origin.writer));
      next += static_cast<std::int64_t>(origin.count);
      EXPECT_LE(next, particles_before(origin.writer + 1));
      EXPECT_EQ(origin.box, grid.blocks_of(origin.writer).front());
    }
    EXPECT_EQ(next, end);
  };
  const std::int64_t share = total / ranks();  // it has no remainder
  expect(MPI_COMM_WORLD, Portion::even(), share * rank(), share * (rank() + 1));
  expect(MPI_COMM_WORLD, Portion::all(), 0, total);
  expect(MPI_COMM_WORLD, Portion::range(total / 3, total / 2), total / 3, total / 3 + total / 2);
  expect(MPI_COMM_WORLD, Portion::range(total, 0), total, total);
  expect(MPI_COMM_WORLD, Portion::of_writer(next_rank()), particles_before(next_rank()),
         particles_before(next_rank() + 1));
  if (const FirstRanks two(2); two) {
    const std::int64_t middle = particles_before((ranks() + 1) / 2);
    expect(two.comm(), Portion::by_writer(), rank() == 0 ? 0 : middle,
           rank() == 0 ? middle : total);
  }
  Swarm swarm;
  EXPECT_REFUSED(load(electrons(swarm, Portion::range(total, 1))), "1 from number");
}

TEST_F(Checkpoint, RanksMayBeEmptyAndNameTheirRecordsInAnyOrder) {
  for (const int owner : {0, ranks() - 1, -1}) {
    Swarm swarm(0, rank() == owner ? 3 : 0, scattered);
    std::vector<haloark::NamedAttribute> attributes{
        {"position", swarm.x}, {"id", swarm.id}, {"flag", swarm.flag}, {"moments", swarm.moments}};
    std::ranges::rotate(attributes, attributes.begin() + rank() % 4);
    save(haloark::particles("electrons", swarm.count, attributes));
    Swarm loaded(50, 2, scattered);
    load(electrons(loaded));
    EXPECT_EQ(loaded.numbers(), swarm.numbers());
  }
}

TEST_F(Checkpoint, ParticlesOnNewBoundariesFindTheirOwners) {
  const auto on_a_cut = [](std::int64_t number) { return Vec3{(number % 12) / 12.0, 0.5, 0}; };
  Swarm saved(24 * rank(), 24, on_a_cut);
  save(electrons(saved));
  const FirstRanks readers(std::max(ranks() - 1, 1));
  Swarm swarm;
  if (readers) {
    const auto grid =
        haloark::Decomposition<3>::uniform(readers.comm(), {12, 1, 1}, haloark::periodic);
    haloark::Migration<3> migration(exec(), grid, {{}, {1, 1, 1}});
    haloark::load(exec(), readers.comm(), path, electrons(swarm));
    swarm.migrate(migration);
    for (const std::int64_t number : swarm.numbers()) {
      EXPECT_TRUE(grid.owned().contains({number % 12, 0, 0})) << number;
    }
  }
  EXPECT_TRUE(swarm.is_complete(24 * ranks()));
}

TEST_F(Checkpoint, LoadsAnyBoxAndReadsOnlyThePiecesThatItTouches) {
  const auto grid = haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {96, 96}, haloark::bounded);
  save(haloark::Checkpoint{.piece_bytes = 512},
       field("rho", grid, NumberedField<double, 2>(grid, grid.owned()).array));
  const haloark::Reader file(MPI_COMM_WORLD, path);
  const haloark::Box<2> box{{rank(), 50}, {rank() + 2, 53}};
  const NumberedField<double, 2> part(grid, box, Layout::left);
  file.load(exec(), field("rho", box, part.array));  // the Reader keeps the writers' tables
  part.array.assign({});
  std::size_t bytes_read = 0;
  const FileFaults counter([&](FileCall /*call*/, const std::string& /*path*/, std::size_t bytes) {
    bytes_read += bytes;
    return Fate{};
  });
  file.load(exec(), field("rho", box, part.array));
  EXPECT_TRUE(part.is_filled());
  EXPECT_GT(bytes_read, 0);
  EXPECT_LE(bytes_read, 4 * 512);
  const haloark::Box<2> outside{{95, 0}, {97, 3}};
  EXPECT_REFUSED(file.load(exec(), field("rho", outside, part.array)), "96 x 96", "[95, 97)");
}

TEST_F(Checkpoint, LongRowsComeBackBetweenTheirGhosts) {
  for (const auto& [cells, layout] : {std::pair(Index3{2 * ranks(), 3, 600}, Layout::right),
                                      {Index3{300 * ranks(), 2, 3}, Layout::left},
                                      {Index3{3 * ranks(), 600, 1}, Layout::right}}) {
    const auto grid =
        haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, cells, haloark::bounded, {0, 1, 1});
    save(field("rho", grid, NumberedField<double, 3>(grid, grid.owned(), layout).array));
    const NumberedField<double, 3> rho(grid,
                                       {grid.owned().lo - Index3{1, 2, cells[2] > 1 ? 1 : 0},
                                        grid.owned().hi + Index3{1, 2, cells[2] > 1 ? 1 : 0}},
                                       layout);
    rho.array.assign(std::vector<double>(rho.filled.size(), sentinel));
    load(field("rho", grid, rho.array));
    EXPECT_EQ(rho.array.values(), rho.unfilled);
    std::string damaged = text_of(path);
    damaged.end()[-100] ^= 1;
    replace(path, damaged);
    EXPECT_REFUSED(load(field("rho", grid, rho.array)), "fails its checksum");
  }
}

/// Saves from one drawn decomposition, and loads into another with other ghosts.
template <int Dim>
bool field_comes_back(const Path& path) {
  using haloark::detail::resized;
  const Grid grid = draw_grid(Dim, 7);
  const GhostRegion written = draw_region(Dim, 2);
  GhostRegion wanted = draw_region(Dim, 2);
  const Centring centring = wanted.centring = written.centring;
  const bool with_walls = draw_flag();
  const auto record = [&](const auto& blocks, const GhostRegion& region, const BlockField& data) {
    const haloark::Ghosts<Dim> ghosts(resized<Dim>(region.widths.lower),
                                      resized<Dim>(region.widths.upper));
    auto cut = decomposition_of<Dim>(grid, blocks);
    return with_walls ? haloark::field_with_walls("f", std::move(cut), ghosts, data.field())
                      : field("f", std::move(cut), data.field());
  };
  const auto truth = [&](Index3 point, int component) {
    for (int axis = 0; axis < Dim; ++axis) {
      const std::int64_t cells = grid.cells[axis];
      if (grid.periodic[axis]) point[axis] = (point[axis] % cells + cells) % cells;
    }
    return haloark::dot(point + Index3{5, 5, 5}, Index3{10, 1000, 100'000}) + component;
  };

  const auto writers = draw_blocks(grid, ranks());
  const BlockField source(grid, own_boxes(writers), written, 2);
  source.assign([&](const Box3& block, const Index3& point, int component) {
    const bool is_copy = original_of(grid, centring, point) && !owns(grid, block, centring, point);
    return is_copy ? -5 : truth(point, component);
  });
  haloark::save(exec(), MPI_COMM_WORLD, path, haloark::Checkpoint{.piece_bytes = draw(1, 400)},
                record(writers, written, source));

  const auto readers = draw_blocks(grid, ranks());
  const BlockField target(grid, own_boxes(readers), wanted, 2);
  target.assign([](auto... /*anywhere*/) { return sentinel; });
  haloark::load(exec(), MPI_COMM_WORLD, path, record(readers, wanted, target));
  return on_all_ranks(target.equals([&](const Box3& block, const Index3& point, int component) {
    bool is_set = with_walls && !original_of(grid, centring, point);
    for (int axis = 0; axis < Dim; ++axis) {
      const std::int64_t end = grid.cells[axis] + (centring.nodal[axis] ? 1 : 0);
      is_set &= grid.periodic[axis] || (point[axis] >= -written.widths.lower[axis] &&
                                        point[axis] < end + written.widths.upper[axis]);
    }
    is_set |= held_by(grid, block, {.widths = {}, .centring = centring}).contains(point);
    return is_set ? truth(point, component) : sentinel;
  }));
}

TEST_F(Checkpoint, AnyFieldComesBackWithItsSharedPointsAndWalls) {
  check_property(8, [&] { return field_comes_back<1>(path); });
  check_property(12, [&] { return field_comes_back<2>(path); });
  check_property(10, [&] { return field_comes_back<3>(path); });
}

TEST_F(Checkpoint, SaysWhatItHasWhenAskedForSomethingElse) {
  save_sample(MPI_COMM_WORLD, path);
  float step = -1;
  EXPECT_REFUSED(load(value("time", step)), "no record \"time\"", "\"rho\"");
  EXPECT_REFUSED(load(value("step", step)), "int32", "float32");
  const auto other =
      haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {8, 8, 8}, haloark::periodic);
  const Array<float> rho("rho", extents_of(other.owned()));
  EXPECT_REFUSED(load(field("rho", other, rho)), "11 x 7 x 5", "8 x 8 x 8");
  EXPECT_EQ(step, -1);
}

TEST_F(Checkpoint, RefusesBadRecordsOnEveryRank) {
  EXPECT_REFUSED(save(value("a", 1), value("a", 2)), "two records", "\"a\"");
  EXPECT_REFUSED(save(value("", 1)), "name");
  EXPECT_REFUSED(save(value(std::string(1025, 'n'), 1)), "the limit is 1024");
  EXPECT_REFUSED(save(value("\xff", 1)), "UTF-8");
  EXPECT_REFUSED(save(haloark::Checkpoint{.piece_bytes = 17 << 20}), "piece_bytes");
  EXPECT_REFUSED(save(haloark::Checkpoint{.hints = {{"", "1"}}}), "hint");
  EXPECT_REFUSED(haloark::save(exec(), MPI_COMM_WORLD, folder / "none/a.hark", value("a", 1)),
                 "none/a.hark");
  const Array<int> ids("ids", {2});
  EXPECT_REFUSED(save(haloark::particles("p", is_last_rank() ? 3 : 2, {{"id", ids}})),
                 "3 particles");
  if (ranks() > 1) {
    EXPECT_REFUSED(save(value("rank", rank())), "\"rank\"", "same on all");
    EXPECT_REFUSED(save(value(rank() == 0 ? "a" : "b", 1)), "disagree");
    EXPECT_REFUSED(save(rank() == 0 ? value("a", 1) : value("a", 1.F)), "int32", "float32");
  }
  EXPECT_TRUE(folder.names().empty());
}

}  // namespace
