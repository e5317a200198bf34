#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/core/detail/macros.hpp"

// How a device reads and writes words at addresses that are not aligned for them.
namespace haloark::detail {

template <int Bytes>
struct alignas(Bytes) Word {
  std::uint32_t lanes[Bytes / 4];
};

template <class T>
HALOARK_INLINE T load_word(const std::byte* from) {
  return *reinterpret_cast<const T*>(from);
}

template <class T>
HALOARK_INLINE void store_word(std::byte* to, const T& word) {
  *reinterpret_cast<T*>(to) = word;
}

HALOARK_INLINE bool is_aligned(const std::byte* data, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(data) % bytes == 0;
}

/// The 16 bytes that start `shift` bytes into two adjacent words.
HALOARK_INLINE Word<16> shifted_word(const Word<16>& low, const Word<16>& high,
                                     std::uint32_t shift) {
  std::uint32_t lanes[8] = {low.lanes[0],  low.lanes[1],  low.lanes[2],  low.lanes[3],
                            high.lanes[0], high.lanes[1], high.lanes[2], high.lanes[3]};
  HALOARK_UNROLL
  for (int i = 0; i < 6; ++i) lanes[i] = (shift & 8U) != 0 ? lanes[i + 2] : lanes[i];
  HALOARK_UNROLL
  for (int i = 0; i < 5; ++i) lanes[i] = (shift & 4U) != 0 ? lanes[i + 1] : lanes[i];
  Word<16> word{};
  HALOARK_UNROLL
  for (int i = 0; i < 4; ++i)
    word.lanes[i] = static_cast<std::uint32_t>((std::uint64_t{lanes[i + 1]} << 32U | lanes[i]) >>
                                               (shift % 4 * 8));
  return word;
}

/// These two take a word whole, by lanes or by bytes, as its address allows.
template <class T>
HALOARK_INLINE T load_unaligned(const std::byte* from) {
  if constexpr (sizeof(T) >= 4) {
    if (!is_aligned(from, sizeof(T))) {
      T word{};
      HALOARK_UNROLL
      for (std::size_t i = 0; i < sizeof(T) / 4; ++i) {
        if (is_aligned(from, 4)) {
          word.lanes[i] = load_word<std::uint32_t>(from + 4 * i);
        } else {
          HALOARK_UNROLL
          for (std::size_t k = 0; k < 4; ++k)
            word.lanes[i] |= std::uint32_t{load_word<std::uint8_t>(from + 4 * i + k)} << (8 * k);
        }
      }
      return word;
    }
  }
  return load_word<T>(from);
}

template <class T>
HALOARK_INLINE void store_unaligned(std::byte* to, const T& word) {
  if constexpr (sizeof(T) >= 4) {
    if (!is_aligned(to, sizeof(T))) {
      HALOARK_UNROLL
      for (std::size_t i = 0; i < sizeof(T) / 4; ++i) {
        if (is_aligned(to, 4)) {
          store_word(to + 4 * i, word.lanes[i]);
        } else {
          HALOARK_UNROLL
          for (std::size_t k = 0; k < 4; ++k)
            store_word(to + 4 * i + k, static_cast<std::uint8_t>(word.lanes[i] >> (8 * k)));
        }
      }
      return;
    }
  }
  store_word(to, word);
}

}  // namespace haloark::detail
