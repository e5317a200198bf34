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

constexpr int temporary_digits = 8;
constexpr int time_digits = 14;
constexpr std::size_t tag_size = 1 + time_digits + 1 + temporary_digits;
constexpr std::string_view lock_mark = ".lock";

constexpr std::string_view mark_of(Use use) {
  return use == Use::partial ? ".partial-" : ".replaced-";
}

std::string text_of(const SaveTag& tag) {
  return concat(std::hex, std::setfill('0'), '-', std::setw(time_digits), tag.microseconds, '-',
                std::setw(temporary_digits), tag.predecessor);
}

/// For a temporary name.
std::optional<SaveTag> tag_in(const std::string& name) {
  if (name.size() - name.rfind('.') <= tag_size) return std::nullopt;
  const std::string text = name.substr(name.size() - tag_size + 1);
  return SaveTag{std::stoull(text, nullptr, 16),
                 static_cast<std::uint32_t>(std::stoul(text.substr(time_digits + 1), nullptr, 16))};
}

/// Nothing unless the name is a temporary one for that use.
std::optional<std::string> stem_in(const std::string& name, Use use) {
  const std::size_t mark = name.rfind(mark_of(use));
  if (mark == std::string::npos) return std::nullopt;
  std::string form = name.substr(mark + mark_of(use).size());
  std::ranges::replace_if(
      form,
      [](char letter) {
        return std::string_view("0123456789abcdef").find(letter) != std::string::npos;
      },
      '0');
  const std::string plain(temporary_digits, '0');
  if (form != plain && form != plain + text_of({})) return std::nullopt;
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

/// With those of which only the lock is left.
std::set<std::string> temporaries_in(const fs::path& folder, const ChooseStems& is_meant) {
  std::set<std::string> temporaries;
  for (std::string& name : names_in(folder)) {
    if (name.ends_with(lock_mark)) name.resize(name.size() - lock_mark.size());
    for (const Use use : {Use::partial, Use::replaced}) {
      if (const auto stem = stem_in(name, use); stem && is_meant(*stem)) temporaries.insert(name);
    }
  }
  return temporaries;
}

ChooseStems only(const fs::path& path) {
  return [own = stem_of(path.filename())](const std::string& stem) { return stem == own; };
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
TemporaryName::TemporaryName(const fs::path& path, Use use, const std::optional<SaveTag>& tag) {
  // A job that is clearing partial files may take the lock before we do.
  for (int tries = 0; tries < 10; ++tries) {
    path_ = path.parent_path() / concat(stem_of(path.filename()), mark_of(use), std::hex,
                                        std::setfill('0'), std::setw(temporary_digits),
                                        std::random_device()(), tag ? text_of(*tag) : "");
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

std::vector<UnfinishedSave> unfinished_saves(const fs::path& folder, const ChooseStems& is_meant) {
  std::vector<UnfinishedSave> saves;
  for (const std::string& name : names_in(folder)) {
    const auto stem = stem_in(name, Use::partial);
    if (!stem || !is_meant(*stem)) continue;
    if (const auto tag = tag_in(name)) saves.push_back({folder / name, *stem, *tag});
  }
  std::ranges::sort(saves, {}, [](const UnfinishedSave& save) { return save.tag.microseconds; });
  return saves;
}

std::vector<UnfinishedSave> unfinished_saves(const fs::path& path) {
  return unfinished_saves(path.parent_path(), only(path));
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

void clear_dead_temporaries(const fs::path& folder, const ChooseStems& is_meant) {
  for (const std::string& name : temporaries_in(folder, is_meant))
    failure_of([&] { clear_if_dead(folder / name); });
}

void clear_dead_remnants(const fs::path& path) {
  for (const std::string& name : temporaries_in(path.parent_path(), only(path))) {
    const fs::path temporary = path.parent_path() / name;
    failure_of([&] {
      if (!stem_in(name, Use::partial) || !fs::exists(temporary)) clear_if_dead(temporary);
    });
  }
}

void clear_dead_temporaries(const fs::path& path) {
  clear_dead_temporaries(path.parent_path(), only(path));
}

}  // namespace haloark::detail
