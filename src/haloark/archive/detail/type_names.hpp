// The names by which `read` tells whether a type is the one that was written. They are stored, so
// they must be the same under every compiler and back end.
#pragma once

#include <string>
#include <typeinfo>

#include "haloark/archive/detail/object_kinds.hpp"
#include "haloark/device/execution.hpp"

namespace haloark::detail {

/// Such as "solver::Cell<double>". A function or an unnamed namespace around the type is left out.
std::string qualified_name(const std::type_info& type);
/// Such as "Cell" or "vector".
std::string bare_name(const std::type_info& type);

template <class T>
const std::string& stored_name();

template <class T>
std::string plain_name() {
  if constexpr (std::is_same_v<T, char>) {
    return "char";  // whose sign differs between processors
  } else if constexpr (std::is_arithmetic_v<T>) {
    return scalar_name(element_type<T>());
  } else if constexpr (HasElementTraits<T>) {
    return plain_name<std::remove_cv_t<typename ElementTraits<T>::scalar_type>>() + 'x' +
           std::to_string(ElementTraits<T>::components);
  } else if constexpr (requires { ObjectTraits<T>::name; }) {
    return std::string(ObjectTraits<T>::name) + '[' + std::to_string(sizeof(T)) + ']';
  } else {
    return qualified_name(typeid(T)) + '[' + std::to_string(sizeof(T)) + ']';
  }
}

template <class... Parts>
std::string template_name(std::string name) {
  name += '<';
  ((name += stored_name<std::remove_cvref_t<Parts>>(), name += ','), ...);
  if (sizeof...(Parts) > 0) name.pop_back();
  return name + '>';
}

template <template <class...> class Template, class... Parts>
std::string name_with_arguments(const Template<Parts...>* /*type*/) {
  return template_name<Parts...>(bare_name(typeid(Template<Parts...>)));
}

template <class T>
std::string make_name() {
  using enum ObjectKind;
  constexpr ObjectKind kind = kind_of<T>();
  static_assert(
      kind != pointer,
      "haloark: a pointer or a span cannot travel, nor a plain struct that holds one: write "
      "the value, a std::string or a std::vector, or give the struct a serialize(archive)");
  static_assert(
      kind != unknown,
      "haloark: this type cannot travel: give it a public member, or a free function, like "
      "template <class A> void serialize(A& archive) { archive(members...); }");
  static_assert(kind != user || !OutgrowsItsSerialize<T>,
                "haloark: this type inherits its serialize, which leaves out its own members: give "
                "it one that "
                "calls archive(static_cast<Base&>(*this), members...)");
  static_assert(
      kind == user || !requires { ObjectTraits<T>::version; },
      "haloark: a type with a version needs a serialize");
  static_assert(!ExecutionSpace<T>, "haloark: the execution-space instance comes first");
  if constexpr (kind == plain) {
    return plain_name<T>();
  } else if constexpr (kind == user) {
    if constexpr (requires { ObjectTraits<T>::name; }) return ObjectTraits<T>::name;
    return bare_name(typeid(T));
  } else if constexpr (kind == view) {
    using Element = typename ViewTraits<T>::Element;
    static_assert(HasElementTraits<Element> || !holds_address<Element>(),
                  "haloark: a View's elements hold a pointer or a View, which cannot travel: store "
                  "indices instead");
    return "View<" + plain_name<Element>() + ',' + std::to_string(ViewTraits<T>::rank) + '>';
  } else if constexpr (std::is_same_v<T, std::string>) {
    return "string";
  } else if constexpr (kind == sequence || kind == set || kind == adaptor) {
    return template_name<ElementOf<T>>(bare_name(typeid(T)));
  } else if constexpr (kind == map) {
    return template_name<typename T::key_type, typename T::mapped_type>(bare_name(typeid(T)));
  } else if constexpr (kind == array) {
    return stored_name<ElementOf<T>>() + 'x' + std::to_string(fixed_size<T>);
  } else if constexpr (kind == tuple || kind == optional || kind == variant) {
    return name_with_arguments(static_cast<const T*>(nullptr));
  } else {
    return {};
  }
}

/// Each type has one string, so that comparing addresses is usually enough.
template <class T>
const std::string& stored_name() {
  static const auto& name = *new std::string(make_name<T>());  // lasts for static destructors
  return name;
}

}  // namespace haloark::detail
