#include "support/guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <span>

#include "haloark/core/detail/strided_array.hpp"

namespace support {
namespace {

using haloark::detail::round_up;

constexpr std::size_t address_space = std::size_t{64} << 30U;
constexpr std::size_t largest_block = std::size_t{1} << 30U;
constexpr int read_write = PROT_READ | PROT_WRITE;

[[noreturn]] void give_up(const char* call) {
  std::perror(call);
  std::abort();
}

std::byte* reserve(std::byte* at, std::size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != nullptr ? MAP_FIXED : 0);
  void* const start = mmap(at, bytes, PROT_NONE, flags, -1, 0);
  if (start == MAP_FAILED) give_up("mmap");
  return static_cast<std::byte*>(start);
}

void protect(std::span<std::byte> pages, int access) {
  if (mprotect(pages.data(), pages.size(), access) != 0) give_up("mprotect");
}

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::byte* page_of(std::byte* address) {
  return address - reinterpret_cast<std::uintptr_t>(address) % page_bytes();
}

std::span<std::byte> pages_of(std::byte* data, std::size_t bytes) {
  return {page_of(data), data + bytes};
}

/// The blocks whose writes are being counted.
struct Watch {
  const std::map<std::byte*, std::size_t>* blocks = nullptr;
  std::atomic<std::size_t> bytes = 0;
  struct sigaction usual{};
} watch;

void on_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  auto* const address = static_cast<std::byte*>(info->si_addr);
  for (const auto& [data, size] : *watch.blocks) {
    if (address < data || address >= data + size) continue;
    std::byte* const page = page_of(address);
    watch.bytes += page + page_bytes() - std::max(page, data);
    return protect({page, page_bytes()}, read_write);
  }
  sigaction(SIGSEGV, &watch.usual, nullptr);  // a real fault, which now happens again
}

}  // namespace

GuardedMemory::GuardedMemory(bool open) : start_(reserve(nullptr, address_space)), open_(open) {}

GuardedMemory& GuardedMemory::device() {
  static GuardedMemory memory(false);
  return memory;
}

GuardedMemory& GuardedMemory::pinned() {
  static GuardedMemory memory(true);
  return memory;
}

std::byte* GuardedMemory::allocate(std::size_t bytes) {
  const std::size_t page = page_bytes();
  const std::size_t size = round_up(bytes, page);
  if (bytes > largest_block || used_ + size + page > address_space) return nullptr;
  std::byte* const pages = start_ + used_;
  used_ += size + page;
  protect({pages, size}, read_write);
  std::fill_n(pages, size, poison);
  protect({pages, size}, open_ ? read_write : PROT_NONE);
  const std::size_t used = round_up(bytes, 16);
  return blocks_.emplace(pages + size - used, used).first->first;
}

void GuardedMemory::release(std::byte* data) {
  const std::span<std::byte> pages = pages_of(data, blocks_.at(data));
  if (!pages.empty()) reserve(pages.data(), pages.size());
  blocks_.erase(data);
}

bool GuardedMemory::contains(const void* address) const {
  const std::less<> before;
  return !before(address, start_) && before(address, start_ + address_space);
}

void GuardedMemory::set_open(bool open) {
  open_ = open;
  for (const auto& [data, size] : blocks_)
    protect(pages_of(data, size), open ? read_write : PROT_NONE);
}

std::size_t GuardedMemory::bytes_written_by(const std::function<void()>& work) {
  watch.blocks = &blocks_;
  watch.bytes = 0;
  struct sigaction counting{};
  counting.sa_sigaction = on_fault;
  counting.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &counting, &watch.usual);
  for (const auto& [data, size] : blocks_) protect(pages_of(data, size), PROT_READ);
  work();
  set_open(true);
  sigaction(SIGSEGV, &watch.usual, nullptr);
  return watch.bytes;
}

}  // namespace support
