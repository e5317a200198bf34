// Finds a type's `serialize` and its version, as they are written for cereal or for Boost. Neither
// library is needed: their names are only declared here, and take effect if the user includes them.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "haloark/archive/object_traits.hpp"

namespace cereal {
class access;
template <class T>
class NameValuePair;
template <class T>
struct BinaryData;
template <class Base>
struct base_class;
template <class Base>
struct virtual_base_class;
namespace detail {
template <class T, class Tag>
struct Version;
}  // namespace detail

/// Users may put a free `serialize` in this namespace. An archive with this base finds it.
struct HaloarkArchive {};
}  // namespace cereal

namespace boost::serialization {
class access;
template <class T>
class nvp;
template <class T>
struct version;

/// Users may put one here too. An argument of this type finds it.
struct HaloarkVersion {
  unsigned number;
  operator unsigned() const { return number; }
};
}  // namespace boost::serialization

namespace haloark::detail {

class ObjectWriter;

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

template <class T, template <class...> class... Templates>
concept OneOf = (is_instance<T, Templates> || ...);

/// The object inside a name-value pair or a `base_class`; any other object itself.
template <class Given>
decltype(auto) unwrapped(Given&& given) {
  using T = std::remove_cvref_t<Given>;
  if constexpr (OneOf<T, cereal::NameValuePair>) {
    return (given.value);
  } else if constexpr (OneOf<T, cereal::base_class, cereal::virtual_base_class>) {
    return *given.base_ptr;
  } else if constexpr (OneOf<T, boost::serialization::nvp>) {
    return given.value();
  } else {
    return std::forward<Given>(given);
  }
}

template <class T, template <class...> class CerealVersion = cereal::detail::Version>
unsigned version_of() {
  if constexpr (requires { ObjectTraits<T>::version; }) {
    return ObjectTraits<T>::version;
  } else {
    unsigned number = 0;
    if constexpr (requires { CerealVersion<T>::version; }) number = CerealVersion<T>::version;
    if constexpr (requires { boost::serialization::version<T>::value; }) {
      if (number == 0) number = boost::serialization::version<T>::value;
    }
    return number;
  }
}

template <class Access, class Archive, class T, class... Version>
concept SerializesThrough = requires(Archive& archive, T& object, Version... version) {
  Access::member_serialize(archive, object, version...);
};

namespace boost_lookup {
// Boost's headers have a `serialize` for every type. This one makes that ambiguous, so that only a
// user's own, which is more specialised, gives void.
template <class Archive, class T>
int serialize(Archive& archive, T& object, unsigned version);

template <class T>
concept HasFreeSerialize = requires(ObjectWriter& archive, T& object) {
  { serialize(archive, object, boost::serialization::HaloarkVersion{}) } -> std::same_as<void>;
};
}  // namespace boost_lookup

struct NamesSerialize {
  int serialize;
};
template <class T>
struct WithSecondSerialize : T, NamesSerialize {};

/// Whether it has a `serialize` that is private or a template. The name is then ambiguous in a
/// class that inherits a second one.
template <class T>
concept HidesSerialize = std::is_class_v<T> && !std::is_final_v<T> && !requires {
  &WithSecondSerialize<T>::serialize;
} && !requires { &T::serialize; };

template <class T, class Access = boost::serialization::access>
concept SerializesThroughBoost = HidesSerialize<T> && requires { sizeof(Access); };

template <class T>
concept HasSerialize = requires(ObjectWriter& archive, T& object) {
  requires(
      requires { object.serialize(archive, 0U); } || requires { object.serialize(archive); } ||
      requires { serialize(archive, object, 0U); } || requires { serialize(archive, object); } ||
      SerializesThrough<cereal::access, ObjectWriter, T, unsigned> ||
      SerializesThrough<cereal::access, ObjectWriter, T>);
};

/// These count only after ElementTraits, since Boost has its own for the standard's types.
template <class T>
concept HasBoostSerialize = boost_lookup::HasFreeSerialize<T> || SerializesThroughBoost<T>;

/// It says how it is serialized in a way that cannot be called, so its bytes must not stand in.
template <class T, class Access = cereal::access>
concept HasUnusableSerialize =
    HidesSerialize<T> || requires(ObjectWriter& archive, const T& object) {
      requires(
          requires { object.save(archive); } || requires { object.save(archive, 0U); } ||
          requires { Access::member_save(archive, object); } ||
          requires { Access::member_save(archive, object, 0U); });
    };

template <class Member, class Owner>
Owner* owner_of(Member Owner::* member);

/// It is larger than the base class whose `serialize` it inherits, so members would be left out.
template <class T>
concept OutgrowsItsSerialize = sizeof(*owner_of(&T::template serialize<ObjectWriter>)) < sizeof(T);

// NOLINTBEGIN(misc-no-recursion): a user's type may hold its own kind, up to max_object_depth

/// Calls the first of the spellings that exists.
template <class Archive, class T, class Cereal = cereal::access,
          class Boost = boost::serialization::access>
void call_serialize(Archive& archive, T& object, unsigned version) {
  if constexpr (requires { object.serialize(archive, version); }) {
    object.serialize(archive, version);
  } else if constexpr (requires { object.serialize(archive); }) {
    object.serialize(archive);
  } else if constexpr (requires { serialize(archive, object, version); }) {
    serialize(archive, object, version);
  } else if constexpr (requires { serialize(archive, object); }) {
    serialize(archive, object);
  } else if constexpr (SerializesThrough<Cereal, Archive, T, unsigned>) {
    Cereal::member_serialize(archive, object, version);
  } else if constexpr (SerializesThrough<Cereal, Archive, T>) {
    Cereal::member_serialize(archive, object);
  } else if constexpr (boost_lookup::HasFreeSerialize<T>) {
    serialize(archive, object, boost::serialization::HaloarkVersion{version});
  } else {
    Boost::serialize(archive, object, version);
  }
}

// NOLINTEND(misc-no-recursion)

}  // namespace haloark::detail
