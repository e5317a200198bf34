#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "haloark/core/box.hpp"
#include "haloark/device/attribute.hpp"

namespace haloark {

/// An argument that takes a View of rank 1 holding 32- or 64-bit integers.
class Indices {
 public:
  template <detail::AView View>
  Indices(const View& view) : attribute_(view) {
    using Entry = typename View::value_type;
    static_assert(std::is_integral_v<Entry> && (sizeof(Entry) == 4 || sizeof(Entry) == 8),
                  "haloark: an index list must hold 32- or 64-bit integers");
  }

  // For haloark's own use.
  const detail::ViewHandle& view() const { return attribute_.view(); }

 private:
  Attribute attribute_;
};

namespace detail {

// A selection says which elements of a View take part.

struct RangeSelection {
  std::size_t offset;
  std::size_t count;
};

struct ListSelection {
  const ViewHandle& indices;
  std::size_t count;
};

struct BoxSelection {
  template <int Rank>
  explicit BoxSelection(const Box<Rank>& given) : box(resized<max_rank>(given)), rank(Rank) {
    static_assert(Rank <= max_rank, "haloark: a box has rank 1 to 4");
  }

  Box<max_rank> box;
  int rank;
};

}  // namespace detail
}  // namespace haloark
