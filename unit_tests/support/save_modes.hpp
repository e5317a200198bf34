#pragma once

#include <ostream>
#include <vector>

#include "haloark/checkpoint/checkpoint.hpp"

namespace support {

inline constexpr bool has_blosc = HALOARK_HAS_BLOSC;

struct SaveMode {
  bool background = false;
  int parts = 1;
  bool compress = false;

  haloark::Checkpoint format() const { return {.parts = parts, .compress = compress}; }

  friend void PrintTo(const SaveMode& mode, std::ostream* out) {  // NOLINT(*-identifier-naming)
    *out << (mode.background ? "background, " : "") << (mode.compress ? "compressed, " : "")
         << mode.parts << " parts";
  }
};

inline std::vector<SaveMode> every_save_mode() {
  std::vector<SaveMode> all{{false, 1}, {true, 1}, {false, 2}, {true, 2}};
  if (has_blosc) all.insert(all.end(), {{false, 1, true}, {false, 2, true}, {true, 1, true}});
  return all;
}

}  // namespace support

#define NEEDS_BLOSC() \
  if (!support::has_blosc) GTEST_SKIP() << "this build has no Blosc"
