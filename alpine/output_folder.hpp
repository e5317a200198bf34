#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

#include "run_options.hpp"

namespace alpine {

/// The folder of `--out`, which holds the files of one run. Every call is collective.
class OutputFolder {
 public:
  /// Throws a Refusal if a new start would replace checkpoints or openPMD files. Changes nothing.
  static void check(const RunOptions& options);

  /// Creates it, and keeps other jobs out. Another run's files go to a subfolder, or with
  /// `--overwrite` are deleted.
  explicit OutputFolder(const RunOptions& options);

  /// The run's last checkpoint is in place.
  void finish() const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void lock();

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Close> locked_;  // on rank 0
};

}  // namespace alpine
