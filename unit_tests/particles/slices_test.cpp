// Members of an array of structs of arrays, as attributes.
#include <algorithm>

#include "haloark/particles/ghost_particles.hpp"
#include "haloark/particles/sort.hpp"
#include "support/cells.hpp"
#include "support/files.hpp"

namespace slices_test {

struct Slice {
  support::AnyArray owner;
  haloark::detail::StridedArray array;
};

}  // namespace slices_test

template <>
struct haloark::detail::ViewTraits<slices_test::Slice> {
  using Slice = slices_test::Slice;
  static constexpr int rank = 1;

  static StridedArray describe(const Slice& slice) { return slice.array; }
  static std::string label(const Slice& /*slice*/) { return "slice"; }
  static bool runtime_alive() { return true; }
  static bool can_grow(const Slice& /*slice*/) { return false; }
  static Slice allocate(const Slice& slice, const Growth& /*growth*/) { return slice; }
};

namespace slices_test {

using namespace support;

/// Each particle's members follow from its number.
class StructsOfArrays {
 public:
  static constexpr int lanes = 4;

  StructsOfArrays(std::int64_t first, std::int64_t size) : count(size) {
    std::vector<Struct> structs((size + lanes - 1) / lanes);
    for (std::int64_t i = 0; i < size; ++i) {
      Struct& one = structs[i / lanes];
      one.number[i % lanes] = first + i;
      one.tag[i % lanes] = static_cast<std::int16_t>(-first - i);
      for (int axis = 0; axis < 3; ++axis)
        one.x[axis][i % lanes] = fraction(first + i, axis) + static_cast<double>(i % 3 - 1);
    }
    take(structs, size);
  }

  std::vector<haloark::Attribute> attributes() {
    const auto grow = [this](std::size_t size) {
      EXPECT_TRUE(platform().is_idle());
      std::vector<Struct> structs = structs_.values();
      structs.resize((size + lanes - 1) / lanes);
      take(structs, static_cast<std::int64_t>(size));
      fence();
      ++growths;
    };
    return {x, haloark::growing(number, grow), tag};
  }

  /// Fails the test if a particle's members do not belong together, whatever its image.
  std::vector<std::int64_t> numbers() const {
    const std::vector<Struct> structs = structs_.values();
    std::vector<std::int64_t> found;
    int garbled = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Struct& one = structs.at(i / lanes);
      found.push_back(one.number[i % lanes]);
      garbled += one.tag[i % lanes] != -found.back() ? 1 : 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double at = one.x[axis][i % lanes];
        garbled += at - std::floor(at) != fraction(found.back(), axis) ? 1 : 0;
      }
    }
    EXPECT_EQ(garbled, 0);
    return found;
  }

 private:
  struct Struct {
    std::int16_t tag[lanes];
    double x[3][lanes];
    std::int64_t number[lanes];
  };

  template <class T>
  Slice slice(std::size_t offset, std::int64_t size, std::int64_t components) const {
    haloark::detail::StridedArray array = structs_.strided();
    array.data += size > 0 ? offset : 0;
    array.element = haloark::detail::element_type<T>();
    array.rank = components > 1 ? 2 : 1;
    array.extents = haloark::detail::StridedArray::shape(size, components);
    array.strides = {sizeof(T), lanes * sizeof(T)};
    array.lanes = {.gap = sizeof(Struct) - lanes * sizeof(T), .bits = 2};
    return {structs_, array};
  }

  void take(const std::vector<Struct>& structs, std::int64_t size) {
    structs_ = array_of("structs", structs);
    x = slice<double>(offsetof(Struct, x), size, 3);
    number = slice<std::int64_t>(offsetof(Struct, number), size, 1);
    tag = slice<std::int16_t>(offsetof(Struct, tag), size, 1);
  }

  Array<Struct> structs_{"structs", {0}};

 public:
  std::size_t count;
  int growths = 0;
  Slice x{structs_, {}};
  Slice number{structs_, {}};
  Slice tag{structs_, {}};
};

/// The slices beside plain Views of the same particles, which other tests hold to be right.
class Slices : public FileTest {
 protected:
  static constexpr std::int64_t size = 203;

  void SetUp() override {
    sliced.count = migration.run(sliced.count, sliced.attributes()).count;
    plain.migrate(migration);
  }

  const haloark::Decomposition<3> grid = uneven_grid();
  haloark::Migration<3> migration{exec(), grid, unit_cube};
  StructsOfArrays sliced{0, rank() == 0 ? size : 0};
  Swarm plain{0, rank() == 0 ? size : 0, scattered};
};

TEST_F(Slices, MigrateAndSortAsViewsDo) {
  EXPECT_EQ(sliced.numbers(), plain.numbers());
  EXPECT_EQ(sliced.growths, rank() == 0 || plain.count == 0 ? 0 : 1);
  haloark::sort(exec(), by_morton(grid, unit_cube), sliced.count, sliced.attributes());
  haloark::sort(exec(), by_morton(grid, unit_cube), plain.count, plain.attributes());
  EXPECT_EQ(sliced.numbers(), plain.numbers());
}

TEST_F(Slices, GetTheGhostsThatViewsGet) {
  haloark::GhostParticles ghosts(exec(), grid, unit_cube, 0.3);
  plain.count += ghosts.create(plain.count, plain.attributes()).ghosts;
  sliced.count += ghosts.create(sliced.count, sliced.attributes()).ghosts;
  ghosts.fill_with_positions(sliced.x, sliced.tag);
  EXPECT_EQ(sliced.numbers(), plain.numbers());
}

TEST_F(Slices, AreSavedAndLoaded) {
  const auto record = [](StructsOfArrays& particles) {
    const std::vector<haloark::Attribute> views = particles.attributes();
    return haloark::particles("p", particles.count,
                              {{"x", views[0]}, {"number", views[1]}, {"tag", views[2]}});
  };
  save(record(sliced));
  StructsOfArrays loaded(0, 0);
  load(record(loaded));
  EXPECT_EQ(loaded.numbers(), plain.numbers());
}

TEST_F(Slices, GoThroughAnArchive) {
  Archive archive;
  StructsOfArrays copy(0, 0);
  copy.count = sliced.count;
  archive.serialize(exec(), sliced.attributes(), sliced.count);
  archive.deserialize(exec(), copy.attributes(), copy.count);
  EXPECT_EQ(copy.numbers(), plain.numbers());
}

TEST_F(Slices, AreRefusedIfTheyCannotGrow) {
  NEEDS_RANKS(2);
  StructsOfArrays few(0, rank() == 0 ? size : 0);
  EXPECT_REFUSED(migration.run(few.count, few.x, few.number, few.tag), "growing");
  EXPECT_REFUSED(migration.run(few.count, haloark::growing(few.x, [](std::size_t) {})),
                 "every slice");
  Slice forgotten = few.tag;
  EXPECT_REFUSED(migration.run(few.count, few.x, few.attributes()[1], forgotten), "every slice");
  EXPECT_EQ(few.numbers(), counting<std::int64_t>(few.count));
}

}  // namespace slices_test
