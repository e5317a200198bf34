#include "haloark/checkpoint/series_folder.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <iomanip>

#include "haloark/core/fail.hpp"
#include "haloark/io/atomic_file.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

void create_durably(const fs::path& folder) {
  fs::path reached;
  for (const fs::path& name : folder) {
    std::error_code error;
    reached /= name;
    if (fs::is_directory(reached, error)) continue;
    fs::create_directory(reached, error);
    if (error) fail("cannot create the folder ", reached, ": ", error.message());
    sync_folder(reached.parent_path());
  }
}

}  // namespace

SeriesFolder::SeriesFolder(const fs::path& folder, std::string prefix)
    : folder_(folder.empty() ? "." : folder), prefix_(std::move(prefix)) {
  // With a digit at its end, one series' files could pass for another's.
  if (prefix_.find('/') != std::string::npos ||
      (!prefix_.empty() && std::isdigit(static_cast<unsigned char>(prefix_.back())) != 0)) {
    fail("the prefix \"", prefix_, "\" must not hold a slash or end in a digit");
  }
}

fs::path SeriesFolder::path(std::int64_t step) const {
  if (step < 0) fail("a step cannot be negative, as ", step, " is");
  return folder_ / concat(prefix_, std::setfill('0'), std::setw(6), std::to_string(step), ".hark");
}

std::optional<std::int64_t> SeriesFolder::step_named(const std::string& name) const {
  std::int64_t step = -1;
  if (name.starts_with(prefix_)) {
    std::from_chars(name.data() + prefix_.size(), name.data() + name.size(), step);
  }
  if (step < 0 || path(step).filename() != name) return std::nullopt;
  return step;
}

std::vector<std::string> SeriesFolder::file_names() const {
  std::error_code error;
  const fs::directory_iterator files(folder_, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    fail("cannot list the folder ", folder_, ": ", error.message());
  }
  std::vector<std::string> names;
  for (const fs::directory_entry& file : files) {
    if (!file.is_directory(error)) names.push_back(file.path().filename());
  }
  return names;
}

std::vector<std::int64_t> SeriesFolder::steps() const {
  std::vector<std::int64_t> found;
  for (const std::string& name : file_names()) {
    if (const auto step = step_named(name)) found.push_back(*step);
  }
  std::ranges::sort(found, std::greater{});
  return found;
}

void SeriesFolder::prepare() const {
  create_durably(folder_);
  for (const std::string& name : file_names()) {
    const auto real_name = name_of_partial(name);
    std::error_code ignored;  // a leftover that stays does no harm
    if (real_name && step_named(*real_name)) fs::remove(folder_ / name, ignored);
  }
}

SeriesFolder SeriesFolder::pinned() const {
  SeriesFolder same = *this;
  std::error_code error;
  if (const fs::path whole = fs::absolute(folder_, error); !error) same.folder_ = whole;
  return same;
}

void SeriesFolder::prune_behind(std::int64_t saved, std::int64_t keep) const {
  damaged_->erase(saved);
  if (keep == 0) return;
  std::int64_t kept = 1;
  for (const std::int64_t step : steps()) {
    if (step >= saved || (!damaged_->contains(step) && ++kept <= keep)) continue;
    std::error_code error;
    fs::remove(path(step), error);
    if (error) {
      fail(path(saved), " is saved, but ", path(step), " cannot be removed: ", error.message());
    }
  }
}

}  // namespace haloark::detail
