#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>

#include <haloark/haloark.hpp>

namespace bench {

/// Device buffers that two ranks swap in one message, through pinned memory if MPI needs that.
class Swap {
 public:
  Swap(MPI_Comm comm, int peer, std::size_t capacity)
      : out("out", capacity), in("in", capacity), comm_(comm), peer_(peer) {
    if (haloark::Archive<>().transport().mode == haloark::Transport::direct) return;
    staged_out_ = Pinned("staged out", capacity);
    staged_in_ = Pinned("staged in", capacity);
  }

  /// Gives the number of bytes that arrived.
  std::size_t run(std::size_t bytes) const {
    const bool staged = staged_out_.size() > 0;
    if (staged) Kokkos::deep_copy(first(staged_out_, bytes), first(out, bytes));
    MPI_Status status;
    MPI_Sendrecv(staged ? staged_out_.data() : out.data(), static_cast<int>(bytes), MPI_BYTE, peer_,
                 0, staged ? staged_in_.data() : in.data(), static_cast<int>(in.size()), MPI_BYTE,
                 peer_, 0, comm_, &status);
    int arrived = 0;
    MPI_Get_count(&status, MPI_BYTE, &arrived);
    if (staged) Kokkos::deep_copy(first(in, arrived), first(staged_in_, arrived));
    return arrived;
  }

  Kokkos::View<char*> out;
  Kokkos::View<char*> in;

 private:
  using Pinned = Kokkos::View<char*, haloark::detail::PinnedSpace>;

  template <class View>
  static View first(const View& view, std::size_t bytes) {
    return View(view.data(), bytes);
  }

  MPI_Comm comm_;
  int peer_;
  Pinned staged_out_;
  Pinned staged_in_;
};

}  // namespace bench
