#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "haloark/comm/basic_mpi_archive.hpp"
#include "haloark/device/execution.hpp"

// Where the tests run. Each test program links one platform: Kokkos, or the simulated device.
// So most tests include no Kokkos, and one object file serves every back end.
namespace support {

/// What some work asked of the device.
struct Costs {
  int launches = 0;
  int fences = 0;
  int global_fences = 0;
  int allocations = 0;
  std::size_t allocated_bytes = 0;
  std::set<std::string> labels;  // of kernels and regions
  std::size_t uploaded_bytes = 0;
  std::size_t downloaded_bytes = 0;

  // Only the simulated device counts these.
  int uploads = 0;
  int downloads = 0;
  std::size_t pinned_bytes_written = 0;  // by kernels: all of each page that one writes to
  int pageable_copies = 0;  // uploads from, and downloads to, memory that is not pinned
  std::set<int> gpus;       // on which memory was allocated
};

class Platform {
 public:
  virtual ~Platform() = default;

  /// The instance that the tests' own work is ordered on.
  virtual haloark::Execution exec() const = 0;
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) const = 0;
  /// Ordered on `exec()`, and left unfinished if the platform can.
  virtual void write(std::byte* to, std::vector<std::byte> bytes) const = 0;
  virtual Costs measure(const std::function<void()>& work) const = 0;
  /// False if work is known to be waiting for a fence.
  virtual bool is_idle() const { return true; }
};

/// Defined by the platform that is linked. The runtime ends with the result.
std::unique_ptr<Platform> start_platform(int& argc, char** argv);

const Platform& platform();

inline haloark::Execution exec() { return platform().exec(); }
inline void fence() { exec().executor().fence(); }
inline bool on_host() { return exec().executor().is_host(); }

/// haloark::Archive, in the platform's memory.
struct Archive : haloark::detail::BasicMpiArchive {
  Archive() : BasicMpiArchive(exec().executor().memory()) {}
};

/// Waits for `exec()`, and copies device memory to the host.
std::vector<std::byte> read(const std::byte* from, std::size_t bytes);

inline std::vector<std::byte> contents(const Archive& archive) {
  return read(archive.data(), archive.size());
}

/// Whether the word is in HALOARK_TEST_MODE, by which ctest picks a variant of the platform.
bool has_mode(const std::string& word);

/// How often `work` calls operator new.
int heap_allocations(const std::function<void()>& work);

}  // namespace support
