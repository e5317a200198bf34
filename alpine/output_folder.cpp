#include "output_folder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <string>
#include <system_error>
#include <vector>

#include "diagnostics.hpp"
#include "numbered_files.hpp"
#include "ranks.hpp"

namespace alpine {
namespace {

namespace fs = std::filesystem;

/// By this, `--restart latest` knows the files of its own run before that has a checkpoint.
constexpr const char* unfinished_mark = ".unfinished-run";

std::vector<fs::path> checkpoints_in(const fs::path& out) {
  return numbered_files(out / "step-", ".hark", Unnamed::too);
}

std::vector<fs::path> openpmd_files_in(const fs::path& out) {
  return numbered_files(out / "openpmd/data_", ".h5");
}

void refuse_replacing(const RunOptions& options) {
  if (options.overwrites || options.given.contains("--restart")) return;
  if (!checkpoints_in(options.out).empty()) {
    throw Refusal(options.out.string() +
                  " has checkpoints: go on from them with --restart latest, delete them with "
                  "--overwrite, or choose another --out");
  }
  if (options.openpmd_every > 0 && !openpmd_files_in(options.out).empty()) {
    throw Refusal(options.out.string() +
                  " has openPMD files: delete them with --overwrite, or choose another --out");
  }
}

bool continues_its_files(const RunOptions& options) {
  if (options.restart.empty()) return options.resumes && fs::exists(options.out / unfinished_mark);
  return std::ranges::any_of(checkpoints_in(options.out), [&](const fs::path& file) {
    std::error_code unknown;
    return fs::equivalent(file, options.restart, unknown);
  });
}

void delete_run(const fs::path& out) {
  std::vector<fs::path> files = checkpoints_in(out);
  for (const fs::path& file : openpmd_files_in(out)) files.push_back(file);
  delete_files(files);
}

void move_run_aside(const fs::path& out) {
  const std::vector<fs::path> checkpoints = checkpoints_in(out);
  const std::vector<fs::path> openpmd_files = openpmd_files_in(out);
  std::error_code no_file;
  const bool has_rows = fs::file_size(out / DiagnosticsFile::name, no_file) > 0 && !no_file;
  if (checkpoints.empty() && openpmd_files.empty() && !has_rows) return;

  fs::path aside = out;
  for (int number = 1; fs::exists(fs::symlink_status(aside)); ++number)
    aside = out / ("earlier-" + std::to_string(number));
  fs::create_directories(openpmd_files.empty() ? aside : aside / "openpmd");
  // The file itself stays, since it has the lock.
  if (has_rows) fs::copy_file(out / DiagnosticsFile::name, aside / DiagnosticsFile::name);
  for (const fs::path& file : checkpoints) fs::rename(file, aside / file.filename());
  for (const fs::path& file : openpmd_files) fs::rename(file, aside / "openpmd" / file.filename());
  std::printf("moved the files of an earlier run to %s\n", aside.c_str());
}

/// Creates it, and removes the temporary files that a killed run has left.
void prepare_openpmd_folder(const fs::path& folder) {
  fs::create_directories(folder);
  for (const auto& file : fs::directory_iterator(folder)) {
    const std::string name = file.path().filename();
    if (name.starts_with("data_") && name.find(".h5.partial-") != std::string::npos)
      fs::remove(file);
  }
}

}  // namespace

void OutputFolder::check(const RunOptions& options) {
  together([&] {
    if (is_first_rank()) refuse_replacing(options);
  });
}

OutputFolder::OutputFolder(const RunOptions& options) : path_(options.out) {
  together([&] {
    if (!is_first_rank()) return;
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) throw std::system_error(error, "cannot create the folder " + path_.string());
    lock();
    refuse_replacing(options);  // again, since another job may have run in the meantime
    if (!continues_its_files(options)) {
      options.overwrites ? delete_run(path_) : move_run_aside(path_);
      fs::remove(path_ / unfinished_mark);
      if (options.resumes) std::ofstream(path_ / unfinished_mark).close();
    }
    if (options.openpmd_every > 0) prepare_openpmd_folder(path_ / "openpmd");
  });
}

void OutputFolder::finish() const {
  together([&] {
    if (is_first_rank()) fs::remove(path_ / unfinished_mark);
  });
}

// The lock ends with the process, however that ends. A file system without locks goes without.
void OutputFolder::lock() {
  const fs::path file = path_ / DiagnosticsFile::name;
  locked_.reset(std::fopen(file.c_str(), "ae"));
  if (!locked_)
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
#ifdef F_OFD_SETLK
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_start = std::numeric_limits<off_t>::max() / 2;  // on SMB, locked bytes cannot be written
  range.l_len = 1;
  if (fcntl(fileno(locked_.get()), F_OFD_SETLK, &range) != 0 && errno == EAGAIN)
    throw Refusal("another job is writing to " + path_.string() + ": choose another --out");
#endif
}

}  // namespace alpine
