#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace haloark::detail {

/// The names of a series. One rank lists and removes them.
class SeriesFolder {
 public:
  SeriesFolder(const std::filesystem::path& folder, std::string prefix);

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path path(std::int64_t step) const;

  /// Those that have a checkpoint, newest first.
  std::vector<std::int64_t> steps() const;

  /// Creates the folder, durably, and removes the series' temporary files.
  void prepare() const;

  /// A damaged checkpoint does not count among those that are kept.
  void distrust(std::int64_t step) { damaged_->insert(step); }
  void prune_behind(std::int64_t saved, std::int64_t keep) const;

  /// The same series, by a path that does not depend on the working folder.
  SeriesFolder pinned() const;

 private:
  std::optional<std::int64_t> step_named(const std::string& name) const;
  std::vector<std::string> file_names() const;

  std::filesystem::path folder_;
  std::string prefix_;
  std::shared_ptr<std::set<std::int64_t>> damaged_ = std::make_shared<std::set<std::int64_t>>();
};

}  // namespace haloark::detail
