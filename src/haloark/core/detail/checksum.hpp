#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace haloark::detail {

/// XXH3, 64 bits. Passing one result as the next call's seed chains several values into one.
std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);

inline std::uint64_t checksum(std::string_view text, std::uint64_t seed = 0) {
  return checksum(std::as_bytes(std::span(text)), seed);
}

/// The checksum of bytes that come a few at a time.
class RunningChecksum {
 public:
  RunningChecksum();
  RunningChecksum(const RunningChecksum&) = delete;
  RunningChecksum& operator=(const RunningChecksum&) = delete;
  ~RunningChecksum();

  void add(std::span<const std::byte> bytes);
  std::uint64_t value() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A checksum of numbers, by which ranks find out whether they passed the same arguments.
template <class... Numbers>
std::uint64_t fingerprint(std::uint64_t seed, const Numbers&... numbers) {
  ((seed = checksum(std::as_bytes(std::span(&numbers, 1)), seed)), ...);
  return seed;
}

}  // namespace haloark::detail
