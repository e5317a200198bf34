#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace support {

/// A call that has changed a support::Folder. It is plain bytes, so that ranks can share it.
struct FileEvent {
  enum class Kind : std::uint8_t { create, name, write, sync, report };
  using Text = std::array<char, 64>;

  /// What a name in a folder leads to after the call. Files and folders go by their inodes.
  struct Name {
    std::uint64_t folder = 0;
    Text text{};
    std::uint64_t file = 0;  // 0 for nothing
  };

  Kind kind = Kind::report;
  bool is_folder = false;
  std::int64_t time = 0;  // on a clock that the processes of a machine share
  std::array<Name, 2> names{};
  std::uint64_t file = 0;
  std::int64_t number = 0;  // a write's offset, or what was reported
  std::size_t size = 0;
  std::array<char, 1024> bytes{};
};

/// Until the end of the scope, the file shim adds to it, from any thread.
class FileLog {
 public:
  FileLog();
  FileLog(const FileLog&) = delete;
  FileLog& operator=(const FileLog&) = delete;
  ~FileLog();

  /// Notes that the caller has been told something.
  static void report(std::int64_t number);
  /// Collective. Those of all ranks, in order.
  std::vector<FileEvent> gather() const;

  static bool is_open();
  static void note_names(FileEvent::Kind kind, std::initializer_list<const char*> paths);
  static void note_write(int descriptor, std::int64_t offset, std::string_view bytes);
  /// Comes before the call, which covers only what has ended by then.
  static void note_sync(int descriptor);

 private:
  static void add(FileEvent event);

  std::vector<FileEvent> events_;
};

}  // namespace support
