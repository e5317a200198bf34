// Directories that pass their checksums and are wrong all the same.
#include <cstdlib>
#include <fstream>

#include "fuzz/checkpoint_input.hpp"
#include "support/checks.hpp"

namespace {

using namespace haloark::detail;

/// A field of 4 x 2 float32 in two pieces.
struct Crafted {
  Crafted() {
    header.writers = 1;
    header.directory_offset = 64 + 32;
    header.pieces = 2;
  }

  Crafted& with(const std::string& old_text, const std::string& new_text) {
    json.replace(json.find(old_text), old_text.size(), new_text);
    return *this;
  }

  Catalogue parse() const {
    return support::parse_mended(
        std::string(reinterpret_cast<const char*>(&header), sizeof header) +
        std::string(reinterpret_cast<const char*>(pieces), sizeof pieces) + json);
  }

  FileHeader header;
  StoredPiece pieces[2]{{.offset = 64, .bytes = 16, .box = {{0, 0, 0}, {2, 2, 1}}},
                        {.offset = 80, .bytes = 16, .box = {{2, 0, 0}, {4, 2, 1}}}};
  std::string json = R"({"records": [{"name": "f", "kind": "field", "type": "float32",
      "components": 1, "shape": [4, 2], "nodal": [false, true], "lower_walls": [0, 0],
      "upper_walls": [0, 0]}]})";
};

TEST(Format, SkipsKeysThatItDoesNotKnowUnlessTheyAreRequired) {
  EXPECT_EQ(
      Crafted().with("\"kind\"", R"("colour": {"a": [1]}, "kind")").parse().entries.at(0).summary(),
      "a field of 4 x 2 float32, nodal along y");
  EXPECT_REFUSED(Crafted().with("\"kind\"", R"("requires": ["codec"], "kind")").parse(),
                 "newer haloark", "\"f\"");
  Crafted newer;
  newer.header.version = 2;
  EXPECT_REFUSED(newer.parse(), "newer format 2");
}

TEST(Format, TrustsNoNumberInItsJson) {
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
           {"float32", "float16"},
           {"\"f\"", "\"\""},
           {"{", std::string(100'000, '[')}}) {
    EXPECT_REFUSED(Crafted().with(old_text, new_text).parse(), "\"input\" is damaged")
        << new_text.substr(0, 50);
  }
}

TEST(Format, TrustsNoNumberInItsHeaderOrPieces) {
  constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  for (const auto change : std::initializer_list<void (*)(Crafted&)>{
           [](Crafted& file) { file.header.writers = 0; },
           [](Crafted& file) { file.header.writers = huge; },
           [](Crafted& file) { file.header.directory_offset = huge; },
           [](Crafted& file) { file.pieces[1].record = 1; },
           [](Crafted& file) { file.pieces[1].writer = 1; },
           [](Crafted& file) { file.pieces[1].offset = 64; },
           [](Crafted& file) { file.pieces[1].bytes = huge; },
           [](Crafted& file) { file.pieces[1].box = {{-huge, 0, 0}, {huge, 2, 1}}; },
           [](Crafted& file) { file.pieces[1].box = {{1, 0, 0}, {3, 2, 1}}; }}) {
    Crafted file;
    change(file);
    EXPECT_REFUSED(file.parse(), "\"input\" is damaged");
  }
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
