#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

// Stands between the tests and the C library's calls on files in a support::Folder.
namespace support {

enum class FileCall : std::uint8_t { read, write, sync, close, rename, remove };

/// What becomes of a call.
struct Fate {
  int error = 0;                      // an errno to fail with
  std::size_t most_bytes = SIZE_MAX;  // for a short read or write
};

/// Until the end of the scope, `decide` sees each call before it is made, in whichever thread.
class FileFaults {
 public:
  using Decide = std::function<Fate(FileCall call, const std::string& path, std::size_t bytes)>;

  explicit FileFaults(Decide decide);
  FileFaults(const FileFaults&) = delete;
  FileFaults& operator=(const FileFaults&) = delete;
  ~FileFaults();

 private:
  Decide decide_;
};

}  // namespace support
