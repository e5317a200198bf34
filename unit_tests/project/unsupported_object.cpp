// Each macro has an Archive write or read something that cannot travel. It needs no Kokkos.
#include <string>
#include <vector>

#include "haloark/archive/basic_archive.hpp"

struct Base {
  template <class A>
  void serialize(A& /*archive*/) {}
};

#ifdef INHERITED
struct Sample : Base {
  double value;
#else
struct Sample {
#endif
#ifdef POINTER_MEMBER
  int count;
  double* values;
#elif defined(NO_SERIALIZE)
  std::string name;
#endif
};

void write_and_read(haloark::detail::BasicArchive& archive, std::vector<Sample>& samples) {
#ifdef POINTER
  archive.write(samples.data());
#endif
  archive.write(samples);
  archive.read(samples);
}
