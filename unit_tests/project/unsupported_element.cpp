// With MUST_NOT_COMPILE, the element owns memory, and so cannot travel as bytes. With TILED, a View
// has no strides.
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

#if defined(TILED) && KOKKOS_VERSION < 40400
#include <impl/Kokkos_ViewLayoutTiled.hpp>

using Tiles = Kokkos::Experimental::LayoutTiled<Kokkos::Iterate::Left, Kokkos::Iterate::Left, 2, 2>;
void pack(haloark::Archive<>& archive, const Kokkos::View<int**, Tiles>& view) {
  archive.serialize(view, 1);
}
#elif defined(TILED)
#error this Kokkos has no tiles
#endif
