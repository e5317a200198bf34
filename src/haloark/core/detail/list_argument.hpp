#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace haloark::detail {

/// An argument that takes one Item, several in braces, or a list of them built at run time.
template <class Item>
class ListArgument {
 public:
  ListArgument() = default;
  template <std::convertible_to<Item> One>
  ListArgument(One&& one) : single_(std::in_place, std::forward<One>(one)), list_(&*single_, 1) {}
  ListArgument(std::initializer_list<Item> list) : list_(list) {}
  ListArgument(std::span<const Item> list) : list_(list) {}
  ListArgument(const std::vector<Item>& list) : list_(list) {}
  ListArgument(const ListArgument&) = delete;
  ListArgument& operator=(const ListArgument&) = delete;
  ~ListArgument() = default;

  std::span<const Item> list() const { return list_; }

 private:
  std::optional<Item> single_;
  std::span<const Item> list_;
};

}  // namespace haloark::detail
