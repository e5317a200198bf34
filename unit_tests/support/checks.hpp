#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "haloark/core/error.hpp"

namespace support {

inline testing::AssertionResult is_refused(const std::function<void()>& work,
                                           std::initializer_list<std::string> phrases) {
  try {
    work();
  } catch (const haloark::Error& error) {
    for (const std::string& phrase : phrases) {
      if (std::string(error.what()).find(phrase) != std::string::npos) continue;
      return testing::AssertionFailure() << '"' << error.what() << "\" lacks \"" << phrase << '"';
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// The SplitMix64 finalizer.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

inline std::vector<std::byte> noise(std::size_t bytes, std::uint64_t seed) {
  std::vector<std::byte> result(bytes);
  const std::uint64_t start = scramble(seed + 1);
  for (std::size_t i = 0; i < bytes; ++i) result[i] = static_cast<std::byte>(scramble(start + i));
  return result;
}

template <class T>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class T>
std::vector<std::byte> bytes_of(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

}  // namespace support

/// The statement throws a haloark::Error whose message has each of the phrases.
#define EXPECT_REFUSED(statement, ...) \
  EXPECT_TRUE(support::is_refused([&] { static_cast<void>(statement); }, {__VA_ARGS__}))
