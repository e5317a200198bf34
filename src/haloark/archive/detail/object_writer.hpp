#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "haloark/archive/detail/object_frame.hpp"
#include "haloark/archive/detail/type_names.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/device/execution.hpp"

namespace haloark::detail {

struct ArchiveState;

// NOLINTBEGIN(misc-no-recursion): a user's type may hold its own kind, up to max_object_depth

/// One call of `write`, and what a user's `serialize` is given during it. It collects the host's
/// values and a list of the Views; the Archive changes only in `finish`.
class ObjectWriter : public cereal::HaloarkArchive {
 public:
  using is_saving = std::true_type;
  using is_loading = std::false_type;

  /// If `significant` is given, it gets a flag for each byte: false where equal objects may differ.
  ObjectWriter(ArchiveState& archive, const Execution& exec,
               std::vector<bool>* significant = nullptr);
  ObjectWriter(const ObjectWriter&) = delete;
  ObjectWriter& operator=(const ObjectWriter&) = delete;
  ~ObjectWriter();

  template <class... Objects>
  ObjectWriter& operator()(const Objects&... objects) {
    (put_tagged(unwrapped(objects)), ...);
    return *this;
  }
  template <class T>
  ObjectWriter& operator&(const T& object) {
    return (*this)(object);
  }
  template <class T>
  ObjectWriter& operator<<(const T& object) {
    return (*this)(object);
  }

  /// Appends all that was collected, with one upload and one launch.
  void finish(Wait wait);

 private:
  struct ListedView {
    AnyRankArray array;
    std::shared_ptr<const void> storage;  // the View may be a local variable of a `serialize`
    const void* variable = nullptr;
    std::size_t object = 0;  // the call of `serialize` that gave it
    std::vector<bool> significant{};
    std::size_t offset_at = 0;              // where among the values its offset goes
    std::optional<std::size_t> snapshot{};  // where among the snapshots its elements are
  };

  template <class T>
  void put_tagged(const T& object) {
    put_tag(stored_name<T>());
    put(object);
  }

  template <class T>
  void put(const T& object) {
    using enum ObjectKind;
    constexpr ObjectKind kind = kind_of<T>();
    if constexpr (kind == plain) {
      put_plain(std::addressof(object), 1);
    } else if constexpr (kind == user) {
      const std::size_t outer = enter(stored_name<T>(), version_of<T>());
      call_serialize(*this, const_cast<T&>(object), version_of<T>());
      leave(outer);
    } else if constexpr (kind == view) {
      put_view(object);
    } else if constexpr (kind == sequence || kind == set || kind == map) {
      put_container(object);
    } else if constexpr (kind == adaptor) {
      put(container_of(object));
    } else if constexpr (kind == array) {
      for (const auto& element : object) put(element);
      if (fixed_size<T> == 0) put(false);  // so that no element of a container is free
    } else if constexpr (kind == tuple) {
      std::apply([this](const auto&... parts) { (this->put(parts), ...); }, object);
      if (std::tuple_size_v<T> == 0) put(false);
    } else if constexpr (kind == optional) {
      put(object.has_value());
      if (object) put(*object);
    } else if constexpr (kind == variant) {
      put(static_cast<std::uint32_t>(object.index()));
      std::visit([this](const auto& alternative) { this->put(alternative); }, object);
    }
  }

  template <class T>
  void put_plain(const T* values, std::size_t count) {
    const auto* const bytes = reinterpret_cast<const std::byte*>(values);
    values_.insert(values_.end(), bytes, bytes + count * sizeof(T));
    if (significant_ != nullptr)
      mark(sizeof(FrameHeader) + values_.size(), count * sizeof(T), significant_bytes<T>());
  }

  template <class T>
  void put_container(const T& container) {
    const std::uint64_t count = std::distance(std::begin(container), std::end(container));
    put(count);
    if constexpr (PlainSequence<T>) {
      if (count > 0) put_plain(std::addressof(*std::begin(container)), count);
    } else if constexpr (requires { typename T::hasher; }) {
      for (const auto* const element : in_order_of_keys(container)) put(*element);
    } else {
      for (const typename T::value_type& element : container) put(element);
    }
  }

  /// Equal hash tables may iterate differently, and ranks compare their bytes.
  template <class Table>
  static auto in_order_of_keys(const Table& table) {
    using Key = typename Table::key_type;
    std::vector<const typename Table::value_type*> elements;
    elements.reserve(table.size());
    for (const auto& element : table) elements.push_back(std::addressof(element));
    if constexpr (std::is_integral_v<Key> || std::is_enum_v<Key> || OneOf<Key, std::basic_string>) {
      std::stable_sort(elements.begin(), elements.end(), [](const auto* a, const auto* b) {
        if constexpr (kind_of<Table>() == ObjectKind::map) {
          return a->first < b->first;
        } else {
          return *a < *b;
        }
      });
    }
    return elements;
  }

  template <class View>
  void put_view(const View& view) {
    using Traits = ViewTraits<View>;
    const std::string label = Traits::label(view);
    if constexpr (requires { Traits::claim(view, false); }) {
      if (!Traits::claim(view, false)) refuse_stale(label);
    }
    ListedView listed{Traits::describe_whole(view), nullptr, &view};
    if (Traits::is_managed(view)) listed.storage = std::make_shared<View>(view);
    if (significant_ != nullptr) listed.significant = significant_bytes<typename Traits::Element>();
    put_view(label, std::move(listed));
  }

  void put_view(const std::string& label, ListedView view);
  void put_tag(const std::string& name);
  /// These enclose a call of `serialize`.
  std::size_t enter(const std::string& name, std::uint32_t version);
  void leave(std::size_t outer);
  /// Flags the `bytes` before `end` with a pattern that repeats.
  void mark(std::size_t end, std::size_t bytes, const std::vector<bool>& pattern);
  void check_variables_written_once();

  ArchiveState& archive_;
  Execution exec_;
  std::vector<bool>* significant_;
  std::vector<std::byte> values_;
  std::vector<const std::string*> names_;
  std::vector<ListedView> views_;
  std::vector<std::byte> snapshots_;  // the elements of the Views that no kernel can read later
  std::size_t object_ = 0;            // where the values of the innermost `serialize` start
  int depth_ = 0;
};

// NOLINTEND(misc-no-recursion)

}  // namespace haloark::detail
