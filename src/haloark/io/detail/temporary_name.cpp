#include "haloark/io/detail/temporary_name.hpp"

#include <algorithm>
#include <array>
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
using Use = TemporaryName::Use;

constexpr std::size_t temporary_digits = 8;
constexpr std::string_view lock_mark = ".lock";

constexpr std::string_view mark_of(Use use) {
  return use == Use::partial ? ".partial-" : ".replaced-";
}

/// Nothing unless the name is a temporary one for that use.
std::optional<std::string> stem_in(const std::string& name, Use use) {
  const std::size_t mark = name.rfind(mark_of(use));
  if (mark == std::string::npos) return std::nullopt;
  const std::string digits = name.substr(mark + mark_of(use).size());
  if (digits.size() != temporary_digits ||
      digits.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  return name.substr(0, mark);
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  failure_of([&] {
    for (const fs::directory_entry& file : fs::directory_iterator(folder.empty() ? "." : folder))
      names.push_back(file.path().filename());
  });
  return names;
}

ChooseStems only(const fs::path& path) {
  return [own = stem_of(path.filename())](const std::string& stem) { return stem == own; };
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

fs::path lock_of(fs::path temporary) { return temporary += lock_mark; }

// File systems and MPI-IO limit a name's length.
std::string stem_of(const std::string& name) {
  constexpr std::size_t longest = 160;
  constexpr std::size_t tail = 32;
  if (name.size() <= longest) return name;
  const auto start_of_letter = [&](std::size_t at) {
    for (int back = 0; back < 3 && (static_cast<unsigned char>(name[at]) & 0xc0U) == 0x80U; ++back)
      --at;  // in UTF-8
    return at;
  };
  return concat(name.substr(0, start_of_letter(longest - 2 * tail)), std::hex, checksum(name), '-',
                name.substr(start_of_letter(name.size() - tail)));
}

// The name is random, so that two jobs which save to one path never write into one file.
TemporaryName::TemporaryName(const fs::path& path, Use use) {
  // A job that is clearing partial files may take the lock before we do.
  for (int tries = 0; tries < 10; ++tries) {
    path_ = path.parent_path() / concat(stem_of(path.filename()), mark_of(use), std::hex,
                                        std::setfill('0'), std::setw(temporary_digits),
                                        std::random_device()());
    if (lock_.emplace(lock_of(path_), path).lock() != File::Lock::held_by_another) break;
  }
}

TemporaryName::~TemporaryName() {
  std::error_code ignored;
  if (!is_kept_) fs::remove_all(path_, ignored);
}

void TemporaryName::retire() {
  std::string name = path_.filename();
  name.replace(name.rfind(mark_of(Use::partial)), mark_of(Use::partial).size(),
               mark_of(Use::replaced));
  std::error_code gone;
  fs::rename(path_, path_.parent_path() / name, gone);
  if (!gone) path_.replace_filename(name);
}

bool UnfinishedSave::is_older_than(const fs::path& path) const {
  std::error_code absent;
  return fs::last_write_time(path, absent) > written && !absent;
}

std::vector<UnfinishedSave> unfinished_saves(const fs::path& folder, const ChooseStems& is_meant) {
  std::vector<UnfinishedSave> saves;
  for (const std::string& name : names_in(folder)) {
    const auto stem = stem_in(name, Use::partial);
    if (!stem || !is_meant(*stem)) continue;
    std::error_code gone;
    const fs::file_time_type written = fs::last_write_time(folder / name, gone);
    if (!gone) saves.push_back({folder / name, *stem, written});
  }
  std::ranges::sort(saves, {}, &UnfinishedSave::written);
  return saves;
}

std::vector<UnfinishedSave> unfinished_saves(const fs::path& path) {
  return unfinished_saves(path.parent_path(), only(path));
}

void clear_dead_temporaries(const fs::path& folder, const ChooseStems& is_meant) {
  std::set<std::string> temporaries;
  for (std::string& name : names_in(folder)) {
    if (name.ends_with(lock_mark)) name.resize(name.size() - lock_mark.size());
    for (const Use use : {Use::partial, Use::replaced}) {
      if (const auto stem = stem_in(name, use); stem && is_meant(*stem)) temporaries.insert(name);
    }
  }
  for (const std::string& name : temporaries) failure_of([&] { clear_if_dead(folder / name); });
}

void clear_dead_temporaries(const fs::path& path) {
  clear_dead_temporaries(path.parent_path(), only(path));
}

}  // namespace haloark::detail
