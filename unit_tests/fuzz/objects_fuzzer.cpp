// Reads damaged objects, on a host that needs no Kokkos. The input changes bytes of a sound write.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "fuzz/host_object.hpp"
#include "haloark/archive/basic_archive.hpp"
#include "support/simulated_host.hpp"
#include "support/whole_view.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using View = support::WholeView<std::int32_t, true>;
  haloark::detail::BasicArchive archive(support::simulated_host().executor().memory());
  archive.write(support::HostObject::sample(),
                std::vector{View("a", {1, 2, 3}), View(), View("b", {4})});

  // Each three bytes of the input are a place and its new value. A byte that is left cuts the end.
  const std::span input(data, size);
  for (std::size_t i = 0; i + 3 <= size; i += 3)
    archive.data()[(input[i] * 256U + input[i + 1]) % archive.size()] = std::byte{input[i + 2]};
  if (size % 3 == 1)
    archive.resize(archive.size() - std::min<std::size_t>(input.back(), archive.size()));

  support::HostObject object;
  std::vector<View> views;
  try {
    archive.read(object, views);
  } catch (const haloark::Error&) {
    if (archive.remaining() != archive.size()) std::abort();
    return 0;
  }

  // What is accepted can be written and read again.
  support::HostObject again;
  archive.clear();
  archive.write(object, views);
  archive.read(again, views);
  if (again != object) std::abort();
  return 0;
}
