// Sorts types by how an Archive writes them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <functional>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <stack>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <valarray>
#include <variant>
#include <vector>

#include "haloark/archive/detail/padding.hpp"
#include "haloark/archive/detail/serialize_call.hpp"
#include "haloark/archive/object_traits.hpp"
#include "haloark/device/detail/any_view.hpp"

namespace haloark::detail {

enum class ObjectKind : std::uint8_t {
  plain,  // its bytes are all there is to it
  user,   // has a `serialize`
  view,
  sequence,  // can be resized
  set,
  map,
  adaptor,  // a stack or a queue
  array,    // of fixed size, and not plain
  tuple,
  optional,
  variant,
  pointer,  // these two cannot travel
  unknown
};

/// Such a type may be trivially copyable, but its bytes are an address.
template <class T>
concept Refers =
    std::is_pointer_v<T> || std::is_member_pointer_v<T> ||
    OneOf<T, std::unique_ptr, std::shared_ptr, std::weak_ptr, std::reference_wrapper,
          std::initializer_list, cereal::BinaryData> ||
    std::ranges::enable_borrowed_range<T> || requires { typename T::iterator_category; };

template <class T>
constexpr bool holds_address();

/// Initialises a member of any type; with `strict`, only one that holds no address.
template <bool strict, std::size_t>
struct MemberProbe {
  template <class Member>
    requires(!strict || !holds_address<Member>())
  operator Member() const&;
  template <class Member>
    requires(strict && holds_address<Member>())
  operator Member() && = delete;  // a match as good as a converting constructor of the member
};

/// Without braces the probes enter nested aggregates, but each element of an array takes one. With
/// braces they see only the first of each.
template <class T, bool braced, bool strict, std::size_t... i>
concept TakesProbes = (braced && requires { T{{MemberProbe<strict, i>()}...}; }) ||
                      (!braced && requires { T{MemberProbe<strict, i>()...}; });

template <class T, bool braced, std::size_t... i>
constexpr bool probe_members(std::index_sequence<i...> /*members*/) {
  constexpr std::size_t most = 64;
  if constexpr (sizeof...(i) > most || !TakesProbes<T, braced, false, i...>) {
    return false;
  } else if constexpr (!TakesProbes<T, braced, true, i...>) {
    return true;
  } else {
    return probe_members<T, braced>(std::make_index_sequence<sizeof...(i) + 1>());
  }
}

template <template <class...> class Template, class... Parts>
constexpr bool any_holds_address(const Template<Parts...>* /*type*/) {
  return (holds_address<std::remove_cv_t<Parts>>() || ...);
}

/// Whether it is a pointer or a View, or an aggregate with one among its first members.
template <class T>
constexpr bool holds_address() {
  if constexpr (Refers<T> || AView<T>) {
    return true;
  } else if constexpr (OneOf<T, std::optional, std::variant, std::pair>) {
    return any_holds_address(static_cast<const T*>(nullptr));
  } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
    return probe_members<T, false>(std::make_index_sequence<1>()) ||
           probe_members<T, true>(std::make_index_sequence<1>());
  } else {
    return false;
  }
}

/// The type of a container's or an array's elements.
template <class T>
using ElementOf = std::remove_cv_t<typename std::conditional_t<
    std::is_array_v<T>, std::array<std::remove_extent_t<T>, 1>, T>::value_type>;

/// The number of elements, or -1 for a type that is no array.
template <class T>
inline constexpr std::int64_t fixed_size = -1;
template <class T, std::size_t N>
inline constexpr std::int64_t fixed_size<T[N]> = N;
template <class T, std::size_t N>
inline constexpr std::int64_t fixed_size<std::array<T, N>> = N;
template <class T, int N>
inline constexpr std::int64_t fixed_size<Vector<T, N>> = N;

template <class T>
concept HasElementTraits = requires { typename ElementTraits<T>::scalar_type; };

template <class T>
constexpr ObjectKind kind_of() {
  using enum ObjectKind;
  if constexpr (AView<T>) {
    return view;
  } else if constexpr (Refers<T>) {
    return pointer;
  } else if constexpr (OneOf<T, std::basic_string, std::vector, std::deque, std::list,
                             std::forward_list, std::valarray>) {
    return sequence;
  } else if constexpr (OneOf<T, std::set, std::multiset, std::unordered_set,
                             std::unordered_multiset>) {
    return set;
  } else if constexpr (OneOf<T, std::map, std::multimap, std::unordered_map,
                             std::unordered_multimap>) {
    return map;
  } else if constexpr (OneOf<T, std::stack, std::queue, std::priority_queue>) {
    return adaptor;
  } else if constexpr (OneOf<T, std::pair, std::tuple>) {
    return tuple;
  } else if constexpr (OneOf<T, std::optional>) {
    return optional;
  } else if constexpr (OneOf<T, std::variant>) {
    return variant;
  } else if constexpr (fixed_size<T> >= 0) {
    return HasElementTraits<T> && kind_of<ElementOf<T>>() == plain ? plain : array;
  } else if constexpr (HasSerialize<T> || (!HasElementTraits<T> && HasBoostSerialize<T>)) {
    return user;
  } else if constexpr (HasElementTraits<T>) {
    return plain;
  } else if constexpr (!std::is_trivially_copyable_v<T> || HasUnusableSerialize<T>) {
    return unknown;
  } else {
    return holds_address<T>() ? pointer : plain;
  }
}

template <class T>
concept Plain = kind_of<T>() == ObjectKind::plain;

/// A sequence whose elements are one block of plain bytes.
template <class T>
concept PlainSequence =
    Plain<ElementOf<T>> && std::contiguous_iterator<decltype(std::begin(std::declval<T&>()))>;

/// The container that a stack or a queue keeps protected.
template <class Adaptor>
auto& container_of(Adaptor& adaptor) {
  struct Access : std::remove_const_t<Adaptor> {
    static auto& of(Adaptor& whole) { return whole.*&Access::c; }
  };
  return Access::of(adaptor);
}

/// A priority queue may have been written with another comparison.
template <class Queue>
void restore_heap(Queue& queue) {
  struct Access : Queue {
    static auto& of(Queue& whole) { return whole.*&Access::comp; }
  };
  auto& heap = container_of(queue);
  if (!std::is_heap(heap.begin(), heap.end(), Access::of(queue)))
    std::make_heap(heap.begin(), heap.end(), Access::of(queue));
}

}  // namespace haloark::detail
