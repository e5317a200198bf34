#include "support/platform.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <sstream>
#include <stdexcept>

namespace {
std::atomic<int> allocations_so_far = 0;
}  // namespace

void* operator new(std::size_t bytes) {
  ++allocations_so_far;
  if (void* const data = std::malloc(bytes)) return data;
  throw std::bad_alloc();
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations_so_far;
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* data) noexcept { std::free(data); }
[[gnu::noinline]] void operator delete(void* data, std::size_t /*bytes*/) noexcept {
  std::free(data);
}

namespace support {

std::vector<std::byte> read(const std::byte* from, std::size_t bytes) {
  std::vector<std::byte> copy(bytes);
  if (bytes > 0) exec().executor().download(copy.data(), from, bytes);
  fence();
  return copy;
}

bool has_mode(const std::string& word) {
  constexpr std::array known{"eager", "gpu-aware", "stream", "foreground", "background",
                             "parts", "compress",  "series", "path"};
  const char* const modes = std::getenv("HALOARK_TEST_MODE");
  std::istringstream list(modes != nullptr ? modes : "");
  bool found = false;
  for (std::string mode; std::getline(list, mode, ',');) {
    if (std::ranges::find(known, mode) == known.end())
      throw std::invalid_argument("HALOARK_TEST_MODE has the unknown word " + mode);
    found |= mode == word;
  }
  return found;
}

int heap_allocations(const std::function<void()>& work) {
  const int before = allocations_so_far;
  work();
  return allocations_so_far - before;
}

}  // namespace support
