#pragma once

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <functional>
#include <string>

namespace support {

inline std::size_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::size_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes << 10U;
}

/// How far `work` raises this process's resident memory, at its highest.
inline std::size_t resident_growth(const std::function<void()>& work) {
  std::ofstream("/proc/self/clear_refs") << "5";  // lowers the peak to what is resident now
  const std::size_t before = peak_resident_bytes();
  work();
  return std::max(peak_resident_bytes(), before) - before;  // the kernel counts only roughly
}

}  // namespace support
