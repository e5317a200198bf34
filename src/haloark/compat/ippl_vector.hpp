#pragma once

// Lets Views of ippl::Vector go wherever haloark takes a View. It needs none of IPPL's headers.
#include "haloark/core/element.hpp"

namespace ippl {

template <typename T, unsigned Dim>
class Vector;

}  // namespace ippl

template <class T, unsigned Dim>
struct haloark::ElementTraits<ippl::Vector<T, Dim>> {
  using scalar_type = T;
  static constexpr int components = static_cast<int>(Dim);
};
