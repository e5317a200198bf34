#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// Stands between the tests and the C library's calls on files in a support::Folder.
namespace support {

enum class FileCall : std::uint8_t { open, read, write, sync, lock, close, link, rename, remove };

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

/// Until the end of the scope, every file seems to be on NFS.
class PlayedNfs {
 public:
  struct Write {
    std::int64_t offset;
    std::int64_t bytes;
    /// Whether it is under a lock on part of the file, or goes straight through. Linux's client
    /// widens any other to whole pages.
    bool is_exact;
  };

  PlayedNfs();
  PlayedNfs(const PlayedNfs&) = delete;
  PlayedNfs& operator=(const PlayedNfs&) = delete;
  ~PlayedNfs();

  std::vector<Write> writes;  // to the files of a Folder, by this process
};

}  // namespace support
