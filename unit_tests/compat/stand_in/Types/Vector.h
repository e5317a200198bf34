#pragma once

namespace ippl {

/// Has what makes IPPL's awkward: an unsigned Dim, a destructor that is not trivial, and a macro
/// whose header it does not include.
template <typename T, unsigned Dim>
class Vector {
 public:
  KOKKOS_INLINE_FUNCTION ~Vector() {}  // NOLINT(modernize-use-equals-default)

  T components[Dim]{};
};

}  // namespace ippl
