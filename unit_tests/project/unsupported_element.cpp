// With MUST_NOT_COMPILE, the element owns memory, and so cannot travel as bytes.
#include <haloark/haloark.hpp>

struct Element {
  int* data;
#ifdef MUST_NOT_COMPILE
  KOKKOS_INLINE_FUNCTION ~Element() { delete data; }
#endif
};

void pack(haloark::Archive<>& archive, const Kokkos::View<Element*>& view) {
  archive.serialize(view, 1);
}
