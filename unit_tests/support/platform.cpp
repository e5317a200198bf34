#include "support/platform.hpp"

#include <atomic>
#include <cstdlib>
#include <new>
#include <string_view>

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
  if (bytes > 0) exec().device().download(copy.data(), from, bytes);
  fence();
  return copy;
}

bool has_mode(const std::string& word) {
  const char* const modes = std::getenv("HALOARK_TEST_MODE");
  return modes != nullptr && std::string_view(modes).find(word) != std::string_view::npos;
}

int heap_allocations(const std::function<void()>& work) {
  const int before = allocations_so_far;
  work();
  return allocations_so_far - before;
}

}  // namespace support
