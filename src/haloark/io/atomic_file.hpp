#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "haloark/comm/communicator.hpp"
#include "haloark/io/file.hpp"
#include "haloark/io/hints.hpp"

namespace haloark::detail {

/// A temporary name beside `path`. Whatever has it is removed at the end.
class Partial {
 public:
  explicit Partial(const std::filesystem::path& path);
  Partial(const Partial&) = delete;
  Partial& operator=(const Partial&) = delete;
  ~Partial();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The name that a temporary one stands for, if it is one.
std::optional<std::string> name_of_partial(const std::string& name);

enum class Sync : bool { no, yes };

/// Gives a finished file or folder its real name. If that fails, whatever had the name still does.
void put_in_place(const std::filesystem::path& finished, const std::filesystem::path& path,
                  Sync sync);

/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);

/// A file that all ranks write under a temporary name. It takes its real name only once it is whole
/// and durable; until then, whatever has that name is untouched.
class AtomicFile {
 public:
  /// Collective. With hints, MPI-IO creates the file, since that is when striping is set.
  AtomicFile(const Communicator& comm, const std::filesystem::path& path, const Hints& hints);

  const File& file() const { return file_; }
  const std::filesystem::path& temporary_path() const { return temporary_path_; }

  /// Collective.
  void commit(Sync sync = Sync::yes);

 private:
  const Communicator& comm_;
  std::filesystem::path path_;
  std::filesystem::path temporary_path_;
  std::optional<Partial> partial_;  // on rank 0
  File file_;
};

}  // namespace haloark::detail
