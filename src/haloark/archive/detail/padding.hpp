#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "haloark/core/element.hpp"

// Finds a type's padding, which differs between equal values.
namespace haloark::detail {

template <class T, int First, int End>
constexpr bool read_zeros() {
  using Bytes = std::array<unsigned char, sizeof(T)>;
  const auto bytes = std::bit_cast<Bytes>(std::bit_cast<T>(Bytes{}));
  return std::count(bytes.begin() + First, bytes.begin() + End, 0) == End - First;
}

/// Reading padding is no constant expression. Nor is making a T from bytes, even to read none, if
/// it holds a union or a pointer or has no constexpr constructor.
template <class T, int First, int End>
concept Unpadded = requires { typename std::enable_if_t<read_zeros<T, First, End>()>; };

#if __has_builtin(__builtin_clear_padding)

template <class T>
void mark_unpadded(std::vector<bool>& marks) {
  // The bytes of a union's unused member differ too, as in an empty std::optional.
  if constexpr (!__is_literal_type(T) || Unpadded<T, 0, 0>) {
    std::vector<unsigned char> room(sizeof(T) + alignof(T), 0xff);
    const std::size_t start = -reinterpret_cast<std::uintptr_t>(room.data()) % alignof(T);
    __builtin_clear_padding(reinterpret_cast<T*>(&room[start]));
    for (std::size_t i = 0; i < sizeof(T); ++i) marks[i] = room[start + i] == 0xff;
  }
}

#else

/// Searching a large type with many gaps would take the compiler too long.
template <class T, int First = 0, int End = sizeof(T)>
void mark_unpadded(std::vector<bool>& marks) {
  if constexpr (Unpadded<T, First, End>) {
    std::fill(marks.begin() + First, marks.begin() + End, true);
  } else if constexpr (End - First > 1 && sizeof(T) <= 1024 && Unpadded<T, 0, 0>) {
    mark_unpadded<T, First, (First + End) / 2>(marks);
    mark_unpadded<T, (First + End) / 2, End>(marks);
  }
}

#endif

/// Which bytes are surely the same in equal values. The pattern repeats.
template <class T>
std::vector<bool> significant_bytes() {
  if constexpr (requires { typename ElementTraits<T>::scalar_type; }) {
    return significant_bytes<std::remove_cv_t<typename ElementTraits<T>::scalar_type>>();
  } else if constexpr (std::has_unique_object_representations_v<T> ||
                       (std::is_arithmetic_v<T> && sizeof(T) <= 8)) {
    return {true};
  } else {
    std::vector<bool> marks(sizeof(T));
    mark_unpadded<T>(marks);
    return marks;
  }
}

}  // namespace haloark::detail
