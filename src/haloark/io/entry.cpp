#include "haloark/io/entry.hpp"

#include "haloark/core/fail.hpp"

namespace haloark::detail {

std::string Entry::summary() const {
  const std::string type = type_name(element);
  std::string nodal;
  for (int axis = 0; axis < 3; ++axis) {
    if (centring.nodal[axis])
      nodal += concat(nodal.empty() ? ", nodal along " : " and ", "xyz"[axis]);
  }
  switch (kind) {
    case Kind::text: return "a string";
    case Kind::field:
      return concat("a field of ", shape_text(shape, axes()), ' ',
                    element.components > 0 ? type : "cells", nodal);
    case Kind::particles: return "a particle attribute of " + type;
    case Kind::value: break;
  }
  return (shape.empty() ? "a value of " : "a list of ") + type;
}

}  // namespace haloark::detail
