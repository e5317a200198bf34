#include "haloark/io/entry.hpp"

#include "haloark/core/fail.hpp"

namespace haloark::detail {

std::string Entry::summary() const {
  const std::string type = type_name(element);
  switch (kind) {
    case Kind::text: return "a string";
    case Kind::field: return concat("a field of ", shape_text(shape, axes()), ' ', type);
    case Kind::particles: return "a particle attribute of " + type;
    case Kind::value: break;
  }
  return (shape.empty() ? "a value of " : "a list of ") + type;
}

}  // namespace haloark::detail
