#include "support/guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iterator>

#include "haloark/core/descriptor.hpp"

namespace support {
namespace {

using haloark::detail::round_up;

constexpr std::size_t address_space = std::size_t{64} << 30U;
constexpr std::size_t largest_block = std::size_t{1} << 30U;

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

void protect(std::byte* pages, std::size_t bytes, bool open) {
  if (mprotect(pages, bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) give_up("mprotect");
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
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = round_up(bytes, page);
  if (bytes > largest_block || used_ + size + page > address_space) return nullptr;
  std::byte* const pages = start_ + used_;
  used_ += size + page;
  protect(pages, size, true);
  std::fill_n(pages, size, poison);
  protect(pages, size, open_);
  blocks_.emplace(pages, size);
  return pages + size - round_up(bytes, 16);
}

void GuardedMemory::release(std::byte* data) {
  const auto block = std::prev(blocks_.upper_bound(data));
  reserve(block->first, block->second);
  blocks_.erase(block);
}

bool GuardedMemory::contains(const void* address) const {
  const std::less<> before;
  return !before(address, start_) && before(address, start_ + address_space);
}

void GuardedMemory::set_open(bool open) {
  open_ = open;
  for (const auto& [pages, size] : blocks_) protect(pages, size, open);
}

}  // namespace support
