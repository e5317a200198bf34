#include "haloark/io/detail/temporary_name.hpp"

#include <chrono>
#include <iomanip>
#include <random>
#include <set>
#include <system_error>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_mark = ".partial-";
constexpr std::size_t temporary_digits = 8;
constexpr std::string_view lock_mark = ".lock";

fs::path lock_of(fs::path partial) { return partial += lock_mark; }

/// How the temporary names of a file start. File systems and MPI-IO limit a name's length.
std::string stem_of(const fs::path& path) {
  constexpr std::size_t longest = 160;
  std::string name = path.filename();
  if (name.size() <= longest) return name;
  std::size_t kept = longest - 16;
  while (kept > 0 && (static_cast<unsigned char>(name[kept]) & 0xc0U) == 0x80U) --kept;  // in UTF-8
  return concat(name.substr(0, kept), std::hex, checksum(name));
}

/// The name that a temporary one stands for, if it is one.
std::optional<std::string> name_of_temporary(const std::string& name) {
  const std::size_t mark = name.rfind(temporary_mark);
  if (mark == std::string::npos) return std::nullopt;
  const std::string digits = name.substr(mark + temporary_mark.size());
  if (digits.size() != temporary_digits ||
      digits.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  return name.substr(0, mark);
}

void clear_if_dead(const fs::path& partial) {
  const LockFile lock(lock_of(partial), partial);
  if (lock.lock() == File::Lock::held_by_another) return;
  // Without locks, only its age tells whether a file is abandoned.
  if (lock.lock() == File::Lock::taken ||
      fs::file_time_type::clock::now() - fs::last_write_time(partial) > std::chrono::hours(1)) {
    fs::remove_all(partial);
  }
}

}  // namespace

// The name is random, so that two jobs which save to one path never write into one file.
TemporaryName::TemporaryName(const fs::path& path) {
  // A job that is clearing partial files may take the lock before we do.
  for (int tries = 0; tries < 10; ++tries) {
    path_ = path.parent_path() / concat(stem_of(path), temporary_mark, std::hex, std::setfill('0'),
                                        std::setw(temporary_digits), std::random_device()());
    if (lock_.emplace(lock_of(path_), path).lock() != File::Lock::held_by_another) break;
  }
}

TemporaryName::~TemporaryName() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void clear_dead_temporaries(const fs::path& folder,
                            const std::function<bool(const std::string& name)>& is_meant) {
  std::set<std::string> temporaries;
  failure_of([&] {
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
      std::string name = file.path().filename();
      if (name.ends_with(lock_mark)) name.resize(name.size() - lock_mark.size());
      const auto real_name = name_of_temporary(name);
      if (real_name && is_meant(*real_name)) temporaries.insert(name);
    }
  });
  for (const std::string& name : temporaries) failure_of([&] { clear_if_dead(folder / name); });
}

void clear_dead_temporaries(const fs::path& path) {
  clear_dead_temporaries(path.parent_path(),
                         [own = stem_of(path)](const std::string& name) { return name == own; });
}

}  // namespace haloark::detail
