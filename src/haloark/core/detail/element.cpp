#include "haloark/core/element.hpp"

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

std::string scalar_name(const ElementType& type) {
  const std::string bits = std::to_string(8 * type.scalar_bytes);
  switch (type.number) {
    case Number::boolean: return "bool";
    case Number::signed_integer: return "int" + bits;
    case Number::unsigned_integer: return "uint" + bits;
    case Number::floating: return type.scalar_bytes <= 8 ? "float" + bits : "longdouble";
    case Number::opaque: break;
  }
  return "byte";
}

std::string type_name(const ElementType& type) {
  return type.components == 1 ? scalar_name(type) : concat(scalar_name(type), 'x', type.components);
}

}  // namespace haloark::detail
