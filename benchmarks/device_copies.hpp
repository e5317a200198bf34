#pragma once

#include <utility>

#include "particles.hpp"

namespace bench {

/// Never 0, which is what a cleared byte holds.
KOKKOS_INLINE_FUNCTION char byte_number(int i) { return static_cast<char>(scramble(i) % 127 + 1); }

inline void number_bytes(const Kokkos::View<char*>& bytes) {
  Kokkos::parallel_for(
      "bench::number", bytes.size(), KOKKOS_LAMBDA(int i) { bytes(i) = byte_number(i); });
}

inline bool are_numbered(const Kokkos::View<char*>& bytes) {
  int wrong = 0;
  Kokkos::parallel_reduce(
      "bench::check", bytes.size(),
      KOKKOS_LAMBDA(int i, int& sum) { sum += bytes(i) == byte_number(i) ? 0 : 1; }, wrong);
  return wrong == 0;
}

/// The floor for packing on a GPU: one copy into a buffer, and one out of it. It has arrays of its
/// own, since the particles' would take a copy each.
class DeviceCopies {
 public:
  explicit DeviceCopies(Kokkos::View<char*> buffer)
      : buffer_(std::move(buffer)),
        source_("source", buffer_.size()),
        target_("target", buffer_.size()) {
    number_bytes(source_);
  }

  void run(const Exec& exec) const {
    Kokkos::deep_copy(exec, buffer_, source_);
    Kokkos::deep_copy(exec, target_, buffer_);
  }
  bool is_right() const { return are_numbered(target_); }

 private:
  Kokkos::View<char*> buffer_;
  Kokkos::View<char*> source_;
  Kokkos::View<char*> target_;
};

}  // namespace bench
