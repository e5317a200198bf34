#include <cstdint>
#include <cstdlib>

#include "fuzz/checkpoint_input.hpp"
#include "haloark/checkpoint/detail/catalogue_json.hpp"
#include "haloark/core/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace haloark::detail;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  Catalogue catalogue;
  try {
    decode_header(input.substr(0, sizeof(FileHeader)), size, "input");
  } catch (const haloark::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a good outcome
  }
  try {
    catalogue = support::parse_mended(input);
  } catch (const haloark::Error&) {
    return 0;
  }
  // What is accepted can be described, and written again.
  for (const Entry& entry : catalogue.entries) {
    if (entry.summary().empty() || entry.attribute_name().size() > entry.name.size()) std::abort();
  }
  const std::string json = json_of(catalogue);
  if (json_of(catalogue_from(json, catalogue.writers, "again")) != json) std::abort();
  return 0;
}
