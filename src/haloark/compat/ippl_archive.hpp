#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>

#include "haloark/compat/detail/fixed_archive.hpp"
#include "haloark/compat/ippl_vector.hpp"
#include "haloark/kokkos/detail/runtime.hpp"
#include "haloark/kokkos/detail/view.hpp"

namespace haloark {

/// The interface and the wire layout of `ippl::detail::Archive`, on haloark's kernels.
///
/// Each call appends or reads one dense block, without header or padding. Views have rank 1 and may
/// be strided. A transfer starts after all earlier Kokkos work, and is finished on return. No call
/// is collective. One that would pass the end of the buffer or of a View throws Error and moves no
/// cursor; the capacity never changes by itself.
template <class... Properties>
class IpplArchive {
 public:
  using buffer_type = Kokkos::View<char*, Properties...>;
  using memory_space = typename buffer_type::memory_space;
  using pointer_type = char*;

  /// Allocates `bytes`, uninitialised. It is implicit, as in IPPL.
  IpplArchive(std::size_t bytes = 0) : archive_(detail::memory_of<memory_space>(), bytes) {}

  /// Appends the first `n` elements. \fences
  template <class T, class... Args>
  void serialize(const Kokkos::View<T*, Args...>& view, std::size_t n) {
    archive_.serialize(when_ready(view), n);
  }

  /// Appends the elements that the first `n` entries of `hash` name, in its execution space.
  /// \fences
  template <class T, class... Args, class HashView>
  void serialize(const Kokkos::View<T*, Args...>& view, const HashView& hash, std::size_t n) {
    archive_.serialize(detail::default_instance<typename HashView::execution_space>(),
                       when_ready(view), hash, n);
  }

  /// Reads the first `n` elements. A short View grows to `n`. \fences
  template <class T, class... Args>
  void deserialize(Kokkos::View<T*, Args...>& view, std::size_t n) {
    deserialize(view, 0, n);
  }

  /// Reads `n` elements, from `offset` on. A short View grows to hold them, keeping its contents.
  /// Reads are bounded by the capacity, since MPI fills the buffer without moving a cursor. \fences
  template <class T, class... Args>
  void deserialize(Kokkos::View<T*, Args...>& view, std::size_t offset, std::size_t n) {
    archive_.deserialize(when_ready(view), offset, n);
  }

  // NOLINTBEGIN(readability-identifier-naming): these are the names that IPPL calls.

  /// The start of the bytes, wherever the cursors are.
  pointer_type getBuffer() { return reinterpret_cast<pointer_type>(archive_.data()); }
  /// The write cursor.
  std::size_t getSize() const { return archive_.size(); }
  /// The capacity.
  std::size_t getBufferSize() const { return archive_.capacity(); }

  /// Raises the capacity to `bytes`, keeping the contents and the cursors. It never shrinks.
  /// \ordered
  void resizeBuffer(std::size_t bytes) { archive_.reserve(bytes); }
  /// Sets the capacity to `bytes`, dropping the contents and keeping the cursors. \ordered
  void reallocBuffer(std::size_t bytes) { archive_.reallocate(bytes); }

  /// These leave the bytes alone, so a send may be in flight.
  void resetWritePos() { archive_.reset_write_cursor(); }
  void resetReadPos() { archive_.reset_read_cursor(); }

  // NOLINTEND(readability-identifier-naming)

 private:
  /// IPPL's callers name no instance and count on every transfer to fence them all.
  template <class View>
  static Attribute when_ready(View& view) {
    static_assert(std::size_t(View::rank) == 1, "haloark: IpplArchive takes Views of rank 1");
    Kokkos::fence();
    return view;
  }

  detail::FixedArchive archive_;
};

}  // namespace haloark
