#include "haloark/core/element.hpp"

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
  return scalar_name(type) + (type.components == 1 ? "" : "x" + std::to_string(type.components));
}

}  // namespace haloark::detail
