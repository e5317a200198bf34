// Directories that pass their checksums and are wrong all the same.
#include <cstdlib>
#include <fstream>

#include "fuzz/checkpoint_input.hpp"
#include "haloark/checkpoint/detail/codec.hpp"
#include "haloark/checkpoint/detail/format1_reader.hpp"
#include "haloark/checkpoint/detail/index.hpp"
#include "support/checks.hpp"
#include "support/save_modes.hpp"

namespace {

using namespace haloark::detail;

template <class T>
std::string as_text(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A field of 4 x 2 float32 in two pieces. Their offsets count from the first.
struct Crafted {
  explicit Crafted(std::uint64_t format) : version(format) {}

  Crafted& with(const std::string& old_text, const std::string& new_text) {
    json.replace(json.find(old_text), old_text.size(), new_text);
    return *this;
  }

  std::string bytes() const {
    const std::string seal(8, '\0');
    const std::uint64_t table_start = 64 + json.size() + 32;
    std::array placed = pieces;
    for (StoredPiece& piece : placed) piece.offset += version == 1 ? 64 : table_start + 200;
    if (version == 1)
      return as_text(header_with(Format1Fields{writers, 64 + data.size() + table_shift, 2}, 1)) +
             data + as_text(placed) + json;
    const Format2Fields fields{.writers = static_cast<std::uint32_t>(writers),
                               .json_bytes = static_cast<std::uint32_t>(json.size())};
    const std::array<std::uint64_t, 3> row{0, table_start + table_shift, 2};
    return as_text(header_with(fields, version)) + json + as_text(row) + seal + as_text(placed) +
           seal + data;
  }

  std::string summary() const {
    return support::read_whole(support::mended(bytes()))->entry(0).summary();
  }

  std::uint64_t version;
  std::uint64_t writers = 1;
  std::uint64_t table_shift = 0;
  std::string data = std::string(32, 'd');
  std::array<StoredPiece, 2> pieces{{{.offset = 0, .bytes = 16, .box = {{0, 0, 0}, {2, 2, 1}}},
                                     {.offset = 16, .bytes = 16, .box = {{2, 0, 0}, {4, 2, 1}}}}};
  std::string json = R"({"records": [{"name": "f", "kind": "field", "type": "float32",
      "components": 1, "shape": [4, 2], "nodal": [false, true], "lower_walls": [0, 0],
      "upper_walls": [0, 0]}]})";
};

using Directory = testing::TestWithParam<std::uint64_t>;

TEST_P(Directory, SkipsKeysThatItDoesNotKnowUnlessTheyAreRequired) {
  EXPECT_EQ(Crafted(GetParam()).with("\"kind\"", R"("colour": {"a": [1]}, "kind")").summary(),
            "a field of 4 x 2 float32, nodal along y");
  EXPECT_REFUSED(Crafted(GetParam()).with("\"kind\"", R"("requires": ["codec"], "kind")").summary(),
                 "newer haloark", "\"f\"");
  EXPECT_REFUSED(Crafted(3).summary(), "newer format 3");
}

TEST_P(Directory, TrustsNoNumberInItsJson) {
  for (const auto& [old_text, new_text] : std::vector<std::pair<std::string, std::string>>{
           {"[4, 2]", "[4, 3]"},
           {"[4, 2]", "[4, -2]"},
           {"[4, 2]", "[4, 2.5]"},
           {"[4, 2]", "[4294967296, 4294967296]"},
           {"[4, 2]", "[4, 2, 1, 1]"},
           {"[4, 2]", "[]"},
           {"\"components\": 1", "\"components\": 0"},
           {"\"components\": 1", "\"components\": 4294967297"},
           {"\"lower_walls\": [0, 0]", "\"lower_walls\": [5, 0]"},
           {"\"kind\"", R"("grid": 0, "kind")"},
           {"\"kind\"", R"("listed_axes": [0, 0, 1], "kind")"},
           {"\"kind\"", R"("component_shape": [1, 2], "kind")"},
           {"float32", "float16"},
           {"\"f\"", "\"\""},
           {"{", std::string(100'000, '[')}}) {
    EXPECT_REFUSED(Crafted(GetParam()).with(old_text, new_text).summary(), "\"input\" is damaged")
        << new_text.substr(0, 50);
  }
}

TEST_P(Directory, TrustsNoNumberInItsHeaderOrPieces) {
  constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  for (int number = 0;
       const auto change : std::initializer_list<void (*)(Crafted&)>{
           [](Crafted& file) { file.writers = 0; }, [](Crafted& file) { file.writers = huge; },
           [](Crafted& file) { file.table_shift = huge / 2; },
           [](Crafted& file) { file.pieces[1].record = 1; },
           [](Crafted& file) { file.pieces[1].writer = 1; },
           [](Crafted& file) { file.pieces[1].codec = Codec{2}; },
           [](Crafted& file) { file.pieces[1].offset = 0; },
           [](Crafted& file) { file.pieces[1].offset = huge; },
           [](Crafted& file) { file.pieces[1].bytes = huge; },
           [](Crafted& file) { file.pieces[1].box = {{-huge, 0, 0}, {huge, 2, 1}}; },
           [](Crafted& file) { file.pieces[1].box = {{1, 0, 0}, {3, 2, 1}}; }}) {
    Crafted file(GetParam());
    change(file);
    EXPECT_REFUSED(file.summary(), "\"input\" is damaged") << "change " << number;
    ++number;
  }
}

INSTANTIATE_TEST_SUITE_P(Version, Directory, testing::Values(1, 2));

TEST(CompressedPiece, MustExpandToTheSizeOfItsBox) {
  NEEDS_BLOSC();
  const auto with_zeros = [](std::size_t count, std::int64_t rows) {
    std::vector<std::byte> stored(count);
    stored.resize(compress(std::vector(stored), element_type<float>(), stored.data()));
    Crafted file(2);
    file.with("[4, 2]", "[" + std::to_string(rows) + ", 2]");
    file.data = file.data.substr(16) +
                std::string(reinterpret_cast<const char*>(stored.data()), stored.size());
    file.pieces[1].codec = Codec::blosc;
    file.pieces[1].bytes = stored.size();
    file.pieces[1].box.hi[0] = rows;
    return file;
  };
  EXPECT_EQ(with_zeros(8000, 1002).summary(), "a field of 1002 x 2 float32, nodal along y");
  EXPECT_REFUSED(with_zeros(8008, 1002).summary(), "does not expand to the size of its box");
  EXPECT_REFUSED(with_zeros(7992, 1002).summary(), "does not expand to the size of its box");
  EXPECT_REFUSED(with_zeros(8000, std::int64_t{1} << 40).summary(), "does not fit");

  std::vector<std::byte> stored(1U << 20U);
  stored.resize(compress(std::vector(stored), element_type<float>(), stored.data()));
  std::vector<std::byte> expanded;
  EXPECT_FALSE(decompress(stored, 8000, expanded));
  EXPECT_EQ(expanded.capacity(), 0);
}

/// This program does not link the other formats.
TEST(CoreLibrary, LeavesTheSettingsOfMpiIoAlone) {
  const std::string name = "OMPI_MCA_fbtl_posix_write_datasieving";
  std::ifstream at_start("/proc/self/environ");
  bool was_set = false;
  for (std::string variable; std::getline(at_start, variable, '\0');)
    was_set |= variable.starts_with(name);
  EXPECT_EQ(std::getenv(name.c_str()) != nullptr, was_set);
}

}  // namespace
