#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace bench {

/// A small struct that is not trivially copyable, so each one's `serialize` is called.
struct Probe {
  std::string name;
  std::int64_t step = 0;
  double value = 0;

  template <class A>
  void serialize(A& archive) {
    archive(name, step, value);
  }

  bool operator==(const Probe&) const = default;
};

/// What the case `objects` writes or reads, for a library that needs it all in host memory.
struct HostObjects {
  std::vector<Probe>* probes;
  std::array<std::span<double>, 4> arrays;
};

}  // namespace bench
