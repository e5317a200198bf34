#include <algorithm>

#include "cli/columns.hpp"
#include "haloark/checkpoint/detail/format.hpp"
#include "haloark/checkpoint/detail/part_files.hpp"
#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/formats/detail/raw_file.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/formats/specfem.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/file.hpp"

namespace haloark::cli {
namespace {

namespace fs = std::filesystem;

Format format_in_container(const fs::path& path) {
  const std::unique_ptr<ContainerReader> container = open_container(path);
  Tree tree;
  container->list("", ContainerReader::Depth::names, tree);
  if (tree[""].attributes.contains("openPMD")) return Format::openpmd;
  if (tree.find("/VTKHDF") != nullptr) fail(path, " is VTKHDF, which haloark only writes");
  tree = container->tree();
  if (tree.find("/vector_dist") != nullptr || tree.find("/grid_dist") != nullptr)
    return Format::openfpm;
  const auto is_kernel = [](const auto& node) { return node.first.ends_with("/array"); };
  if (std::ranges::any_of(tree.nodes(), is_kernel)) return Format::specfem;
  fail(path, " holds no openPMD, OpenFPM or SPECFEM data, or is cut short");
}

/// A raw file has no mark, so it is what remains if its name or the flags describe it.
Format format_of(const fs::path& path, const Options& options) {
  if (is_pattern(path) && !fs::exists(path)) return Format::openpmd;
  if (FolderContents(path).has_parts) return Format::checkpoint;
  if (container_of(path) != Container::none) return format_in_container(path);
  if (fs::is_directory(path))
    fail(path,
         " is a folder, and no checkpoint or BP file: name a file in it, or convert its series of "
         "checkpoints");
  const std::string start = File(path, File::Mode::read, path).start(header_bytes);
  const auto name = parse_raw_name(path);
  const bool may_be_raw = name || !options.raw.cells.empty() || !options.layouts.empty();
  if (starts_like_a_checkpoint(start) && !(start.empty() && may_be_raw)) return Format::checkpoint;
  if (!may_be_raw) {
    fail(path,
         " is not a haloark checkpoint, an HDF5 file or a whole ADIOS file; for a raw one, give "
         "--layout and --cells");
  }
  const std::vector<std::int64_t> tile =
      name && options.raw.tile.empty() ? name->tile : options.raw.tile;
  const std::vector<std::int64_t> cells =
      name && options.raw.cells.empty() ? name->cells : options.raw.cells;
  // The layouts coincide if the tiles differ from the grid only along the slowest axis.
  const bool is_ambiguous =
      !tile.empty() && !cells.empty() &&
      !std::equal(tile.begin(), tile.end() - 1, cells.begin(), cells.end() - 1);
  if (options.layouts.empty() && is_ambiguous)
    fail(path, " does not tell its layout: give --layout canonical or --layout log");
  return Format::raw;
}

/// Whether a raw file has the wrong length for cells of any type.
bool is_cut(const fs::path& path) {
  std::error_code unknown;
  const std::uintmax_t bytes = fs::file_size(path, unknown);
  const auto name = parse_raw_name(path);
  const std::int64_t cells = name ? name->cells[0] * name->cells[1] : 0;
  return !unknown && (bytes == 0 || (cells > 0 && bytes % cells != 0));
}

/// A raw file does not tell its size, so one that does not fit the flags may be sound.
std::shared_ptr<FileReader> open_raw(const Communicator& comm, const fs::path& path,
                                     const Raw& format) try {
  return open_file(comm, path, format, {});
} catch (const CorruptFile& damage) {
  if (format.cells.empty() && is_cut(path)) throw;
  fail(damage.what(), "; or it needs another --cells or --type");
}

/// The one that all of --records lie in, so that no other need be listed.
std::optional<std::int64_t> chosen_iteration(const Options& options) {
  std::set<std::optional<std::int64_t>> numbers;
  for (const std::string& name : options.records)
    numbers.insert(parse_iteration(name.substr(0, name.find('/'))));
  return numbers.size() == 1 ? *numbers.begin() : std::nullopt;
}

std::shared_ptr<FileReader> open_as(const Communicator& comm, Format format, const Options& options,
                                    std::size_t file) {
  const fs::path& path = options.files[file];
  switch (format) {
    case Format::openpmd:
      return open_file(comm, path,
                       OpenPmd{.iteration = file == 0 ? chosen_iteration(options) : std::nullopt},
                       {});
    case Format::openfpm: return open_file(comm, path, options.openfpm, {});
    case Format::raw: return open_raw(comm, path, options.raw_for(file));
    case Format::specfem: return open_file(comm, path, Specfem{}, {});
    case Format::vtkhdf:
    case Format::checkpoint: break;
  }
  return open_file(comm, path, Checkpoint{}, {});
}

}  // namespace

Input open(const Communicator& comm, const Options& options, std::size_t file) {
  Input input{};
  read_collectively(comm, [&] {
    if (comm.rank() == 0) input.format = format_of(options.files[file], options);
  });
  comm.broadcast(std::as_writable_bytes(std::span(&input.format, 1)), 0);
  input.reader = open_as(comm, input.format, options, file);

  // A conversion takes whole records, and the other commands single components too.
  const auto name_of = [&](const Column& column) {
    return options.command == Command::convert ? column.entry->name : column.name();
  };
  for (const std::string& chosen : file == 0 ? options.records : std::vector<std::string>()) {
    const auto is_chosen = [&](const std::string& name) { return Options::covers(chosen, name); };
    if (std::ranges::none_of(columns_of(*input.reader), is_chosen, name_of) &&
        std::ranges::none_of(input.reader->catalogue().passed_over, is_chosen)) {
      input.reader->record_named(chosen);  // which throws
    }
  }
  return input;
}

}  // namespace haloark::cli
