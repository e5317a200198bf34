#include <cstdint>
#include <cstdlib>

#include "fuzz/checkpoint_input.hpp"
#include "haloark/checkpoint/detail/catalogue_json.hpp"
#include "haloark/core/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace haloark::detail;
  std::unique_ptr<CheckpointReader> reader;
  try {
    reader = support::read_whole(support::mended({reinterpret_cast<const char*>(data), size}));
  } catch (const haloark::Error&) {
    return 0;
  }
  // What is accepted can be described, and written again.
  const Catalogue& catalogue = reader->catalogue();
  for (const Entry& entry : catalogue.entries) {
    if (entry.summary().empty() || entry.attribute_name().size() > entry.name.size()) std::abort();
  }
  const std::string json = json_of(catalogue);
  if (json_of(catalogue_from(json, format_version, catalogue.writers, "again")) != json)
    std::abort();
  return 0;
}
