#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "haloark/archive/detail/frame_reader.hpp"
#include "haloark/archive/detail/type_names.hpp"
#include "haloark/core/error.hpp"

namespace haloark::detail {

// NOLINTBEGIN(misc-no-recursion): a user's type may hold its own kind, up to max_object_depth

/// One call of `read`, and what a user's `serialize` is given during it.
///
/// Each list of objects is gone over twice. `check` validates the bytes and allocates the Views
/// without changing an object, and only then does `get` assign.
class ObjectReader : public FrameReader, public cereal::HaloarkArchive {
 public:
  using is_saving = std::false_type;
  using is_loading = std::true_type;

  using FrameReader::FrameReader;

  template <class... Objects>
  ObjectReader& operator()(Objects&&... objects) {
    read_all(unwrapped(std::forward<Objects>(objects))...);
    return *this;
  }
  template <class T>
  ObjectReader& operator&(T&& object) {
    return (*this)(std::forward<T>(object));
  }
  template <class T>
  ObjectReader& operator>>(T&& object) {
    return (*this)(std::forward<T>(object));
  }

  /// Throws what a read would throw before any `serialize` has begun. It changes no object.
  template <class... Objects>
  void check_all(Objects&&... objects) {
    ((expect(stored_name<std::remove_cvref_t<Objects>>()),
      check(std::addressof(as_target<Objects>(objects)))),
     ...);
  }

 private:
  template <class... Objects>
  void read_all(Objects&&... objects) {
    const Position start = at_;
    const std::size_t first_view = views_.size();
    check_all(as_target<Objects>(objects)...);
    copy_views();

    at_ = start;
    const std::size_t outer_view = std::exchange(next_view_, first_view);
    ((expect(stored_name<std::remove_cvref_t<Objects>>()), get(as_target<Objects>(objects))), ...);
    views_.resize(first_view);
    next_view_ = outer_view;
  }

  /// A temporary counts as const. So a subview is filled in place, and `std::tie` reaches its
  /// variables.
  template <class Given>
  static auto& as_target(std::remove_reference_t<Given>& object) {
    if constexpr (std::is_reference_v<Given>) {
      return object;
    } else {
      return std::as_const(object);
    }
  }

  /// `object` is null if the value will be read into a new one.
  template <class Target>
  void check(Target* object) {
    using T = std::remove_const_t<Target>;
    using enum ObjectKind;
    constexpr ObjectKind kind = kind_of<T>();
    if constexpr (kind == view) {
      check_view(object);
    } else if constexpr (std::is_const_v<Target> && kind != tuple) {
      static_assert(kind == pointer || kind == unknown,
                    "haloark: reading needs a variable, not a const or a temporary");
    } else if constexpr (kind == plain) {
      check_plain<T>(1);
    } else if constexpr (kind == user) {
      skip_object(stored_name<T>(), version_of<T>());
    } else if constexpr (kind == sequence || kind == set || kind == map) {
      check_container(object);
    } else if constexpr (kind == adaptor) {
      check(object != nullptr ? &container_of(*object) : nullptr);
    } else {
      check_parts(object);
    }
  }

  template <class Target>
  void check_parts([[maybe_unused]] Target* object) {
    using T = std::remove_const_t<Target>;
    using enum ObjectKind;
    constexpr ObjectKind kind = kind_of<T>();
    if constexpr (kind == array) {
      for (std::int64_t i = 0; i < fixed_size<T>; ++i)
        check(object != nullptr ? std::addressof(*std::next(std::begin(*object), i)) : nullptr);
      if (fixed_size<T> == 0) take_flags();
    } else if constexpr (kind == tuple) {
      for_each_number<std::tuple_size_v<T>>([&](auto i) {
        this->check(object != nullptr ? std::addressof(std::get<decltype(i)::value>(*object))
                                      : nullptr);
      });
      if (std::tuple_size_v<T> == 0) take_flags();
    } else if constexpr (kind == optional) {
      if (take_flags()) check(object != nullptr && *object ? std::addressof(**object) : nullptr);
    } else if constexpr (kind == variant) {
      const std::size_t index = take_alternative(std::variant_size_v<T>);
      for_each_number<std::variant_size_v<T>>([&](auto i) {
        if (i == index) this->check(std::get_if<decltype(i)::value>(object));
      });
    }
  }

  template <class Target>
  void get(Target& object) {
    using T = std::remove_const_t<Target>;
    using enum ObjectKind;
    constexpr ObjectKind kind = kind_of<T>();
    if constexpr (kind == view) {
      get_view(object);
    } else if constexpr (std::is_const_v<Target> && kind != tuple) {
      return;  // `check` does not compile
    } else if constexpr (kind == plain) {
      std::memcpy(static_cast<void*>(std::addressof(object)), take(sizeof(T)), sizeof(T));
    } else if constexpr (kind == user) {
      const auto [after, version] = enter(stored_name<T>());
      call_serialize(*this, object, version);
      leave(after);
    } else if constexpr (kind == sequence) {
      get_sequence(object);
    } else if constexpr (kind == set || kind == map) {
      get_keyed(object);
    } else if constexpr (kind == adaptor) {
      get(container_of(object));
      if constexpr (OneOf<T, std::priority_queue>) restore_heap(object);
    } else {
      get_parts(object);
    }
  }

  template <class Target>
  void get_parts([[maybe_unused]] Target& object) {
    using T = std::remove_const_t<Target>;
    using enum ObjectKind;
    constexpr ObjectKind kind = kind_of<T>();
    if constexpr (kind == array) {
      for (auto& element : object) get(element);
      if (fixed_size<T> == 0) take_flags();
    } else if constexpr (kind == tuple) {
      std::apply([this](auto&... parts) { (this->get(parts), ...); }, object);
      if (std::tuple_size_v<T> == 0) take_flags();
    } else if constexpr (kind == optional) {
      if (!take_flags()) return object.reset();
      if (!object) object.emplace(made<typename T::value_type>());
      get(*object);
    } else if constexpr (kind == variant) {
      const std::size_t index = take_alternative(std::variant_size_v<T>);
      for_each_number<std::variant_size_v<T>>([&](auto i) {
        constexpr std::size_t number = decltype(i)::value;
        if (number != index) return;
        if (object.index() != index)
          object.template emplace<number>(made<std::variant_alternative_t<number, T>>());
        this->get(std::get<number>(object));
      });
    }
  }

  template <std::size_t count, class Visit>
  static void for_each_number(const Visit& visit) {
    visit_numbers(visit, std::make_index_sequence<count>());
  }
  template <class Visit, std::size_t... i>
  static void visit_numbers([[maybe_unused]] const Visit& visit,
                            std::index_sequence<i...> /*numbers*/) {
    (visit(std::integral_constant<std::size_t, i>()), ...);
  }

  template <class T>
  static T made() {
    static_assert(std::is_default_constructible_v<T>,
                  "haloark: a type that is read into a container, an optional or a variant needs a "
                  "default constructor");
    return T();
  }

  template <class T>
  void check_plain(std::size_t count) {
    if constexpr (element_type<T>().number == Number::boolean) {
      take_flags(count * sizeof(T));
    } else {
      take(count * sizeof(T));
    }
  }

  /// Whether a map keeps the values of the keys that it has, so that Views are filled in place.
  template <class T>
  static constexpr bool keeps_values() {
    if constexpr (OneOf<T, std::map, std::unordered_map>) {
      return Plain<typename T::key_type> || std::is_same_v<typename T::key_type, std::string>;
    } else {
      return false;
    }
  }

  template <class T>
  void check_container(T* container) {
    using Element = ElementOf<T>;
    const std::size_t count = take_count(Plain<Element> ? sizeof(Element) : 1);
    if constexpr (Plain<Element>) {
      check_plain<Element>(count);
    } else if constexpr (kind_of<T>() == ObjectKind::map) {
      for (std::size_t i = 0; i < count; ++i) check(check_key(container));
    } else {
      std::size_t i = 0;
      if constexpr (kind_of<T>() == ObjectKind::sequence) {
        if (container != nullptr) {
          for (auto one = std::begin(*container); i < count && one != std::end(*container);
               ++one, ++i)
            check(std::addressof(*one));
        }
      }
      for (; i < count; ++i) check(static_cast<Element*>(nullptr));
    }
  }

  /// Gives the value that the map will keep for the next key, or null.
  template <class Map>
  typename Map::mapped_type* check_key([[maybe_unused]] Map* map) {
    using Key = typename Map::key_type;
    [[maybe_unused]] const Position start = at_;
    check(static_cast<Key*>(nullptr));
    if constexpr (keeps_values<Map>()) {
      if (map == nullptr || map->empty()) return nullptr;
      at_ = start;
      Key key = made<Key>();
      get(key);
      if (const auto found = map->find(key); found != map->end())
        return std::addressof(found->second);
    }
    return nullptr;
  }

  template <class T>
  void get_sequence(T& sequence) {
    using Element = ElementOf<T>;
    static_cast<void>(made<Element>);  // for its message
    const std::size_t count = take_count(1);
    if constexpr (OneOf<T, std::valarray>) {
      if (sequence.size() != count) sequence.resize(count);  // which resets all the elements
    } else {
      sequence.resize(count);
    }
    if constexpr (PlainSequence<T>) {
      if (count == 0) return;
      std::memcpy(static_cast<void*>(std::addressof(*std::begin(sequence))),
                  take(count * sizeof(Element)), count * sizeof(Element));
    } else if constexpr (std::is_same_v<Element, bool>) {
      for (auto&& flag : sequence) flag = take_flags();
    } else {
      for (Element& element : sequence) get(element);
    }
  }

  template <class T>
  void get_keyed(T& container) {
    T old = std::move(container);
    container.clear();
    for (std::size_t left = take_count(1); left > 0; --left) {
      auto key = made<typename T::key_type>();
      get(key);
      if constexpr (kind_of<T>() == ObjectKind::set) {
        container.emplace_hint(container.end(), std::move(key));
      } else if (auto kept = keeps_values<T>() ? old.extract(key) : typename T::node_type()) {
        get(container.insert(container.end(), std::move(kept))->second);
      } else {
        get(container
                .emplace_hint(container.end(), std::move(key), made<typename T::mapped_type>())
                ->second);
      }
    }
  }

  template <class Target>
  void check_view(Target* existing) {
    using View = std::remove_const_t<Target>;
    using Traits = ViewTraits<View>;
    auto view = existing != nullptr ? std::make_shared<View>(*existing) : std::make_shared<View>();
    const AnyRankArray target = Traits::describe_whole(*view);
    AnyRankArray stored = target;
    std::string label;
    const bool has_storage = take_view(label, stored);
    if (has_storage) spend(stored);
    if (const std::string own = Traits::label(*view); !own.empty()) label = own;

    const bool in_place = has_storage ? may_fill(target, stored) : target.data == nullptr;
    if (!in_place) {
      constexpr auto fixed = static_cast<std::ptrdiff_t>(Traits::dynamic_rank);
      const bool fits = std::equal(target.extents.begin() + fixed, target.extents.end(),
                                   stored.extents.begin() + fixed);
      if (std::is_const_v<Target> || !Traits::can_replace(*view) || !fits)
        refuse_view(label, target, has_storage ? &stored : nullptr);
      *view = has_storage ? allocate<View>(label, stored) : View();
    }
    if (has_storage) queue_view(label, Traits::describe_whole(*view), stored, in_place);
    views_.push_back(std::move(view));
  }

  template <class View>
  static View allocate(const std::string& label, const AnyRankArray& stored) {
    try {
      return ViewTraits<View>::allocate_whole(label, stored);
    } catch (const std::exception& cause) {
      throw Error("cannot allocate " + view_name(label) + " to read it: " + cause.what());
    }
  }

  template <class Target>
  void get_view([[maybe_unused]] Target& object) {
    using View = std::remove_const_t<Target>;
    const View& view = *static_cast<const View*>(views_[next_view_++].get());
    AnyRankArray stored = ViewTraits<View>::describe_whole(view);
    std::string label;
    take_view(label, stored);
    if constexpr (requires { ViewTraits<View>::overwrite(view); })
      ViewTraits<View>::overwrite(view);
    if constexpr (!std::is_const_v<Target>) object = view;
  }

  std::vector<std::shared_ptr<const void>> views_;  // what `check` has chosen for each, in order
  std::size_t next_view_ = 0;
};

// NOLINTEND(misc-no-recursion)

}  // namespace haloark::detail
