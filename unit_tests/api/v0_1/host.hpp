#pragma once

// The tests run on 2 ranks, on the host, where they can read a View directly.
#include <gtest/gtest.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <vector>

namespace v0_1 {

using Host = Kokkos::DefaultHostExecutionSpace;
template <class Data>
using View = Kokkos::View<Data, Kokkos::HostSpace>;

inline int rank() {
  int number = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &number);
  return number;
}
inline int other() { return 1 - rank(); }

template <class T>
View<T*> view_of(std::initializer_list<T> values) {
  const View<T*> view("values", values.size());
  std::copy(values.begin(), values.end(), view.data());
  return view;
}

template <class AnyView>
auto first_of(const AnyView& view, std::size_t count) {
  return std::vector(view.data(), view.data() + count);
}

template <class AnyView>
auto all_of(const AnyView& view) {
  return first_of(view, view.size());
}

}  // namespace v0_1
