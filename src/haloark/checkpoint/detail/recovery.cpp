#include "haloark/checkpoint/detail/recovery.hpp"

#include <chrono>
#include <optional>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/detail/format2_reader.hpp"
#include "haloark/checkpoint/detail/part_files.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/replacement.hpp"

namespace haloark {
namespace detail {
namespace {

namespace fs = std::filesystem;

/// Whatever cannot be read as a checkpoint has 0.
std::uint32_t fingerprint_of(const fs::path& path) {
  std::uint64_t print = 0;
  failure_of([&] {
    File file = open_index(path);
    const AnyHeader header = decode_header(file.start(header_bytes), path);
    print = header.checksum;
    // Only in this case may the headers of two saves be the same.
    if (header.version != 2 || fields_of<Format2Fields>(header).parts > 0) return;
    const std::string json = Format2Reader::read_json(file, header);
    print = Format2Reader(path, std::move(file), header, json).checksum_of_outer_tables(print);
  });
  return static_cast<std::uint32_t>(print);
}

/// A killed job's writes may still be only in memory.
void sync_leftover(const fs::path& temporary) {
  if (fs::is_directory(temporary)) {
    for (const fs::directory_entry& part : fs::directory_iterator(temporary))
      File(part, File::Mode::read, part).sync();
    sync_folder(temporary);
  } else {
    File(temporary, File::Mode::read, temporary).sync();
  }
  sync_folder(temporary.parent_path());
}

bool first_says(const Communicator& comm, bool says) {
  return reduced(comm, comm.rank() == 0 && says ? 1 : 0, MPI_MAX) == 1;
}

}  // namespace

SaveTag tag_after(const fs::path& predecessor) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {static_cast<std::uint64_t>(now / std::chrono::microseconds(1)),
          fingerprint_of(predecessor)};
}

bool is_outdated(const UnfinishedSave& save, const fs::path& predecessor) {
  std::error_code ignored;
  return fs::exists(predecessor, ignored) && fingerprint_of(predecessor) != save.tag.predecessor;
}

Leftover judge_leftover(const Communicator& comm, const fs::path& temporary,
                        const std::function<void()>& adopt) {
  std::string name = temporary;
  comm.broadcast(name, 0);
  std::optional<LockFile> lock;
  // In a folder that may not be written, no lock can be had, and nothing will change.
  if (comm.rank() == 0) failure_of([&] { lock.emplace(lock_of(temporary), temporary); });
  std::error_code ignored;
  if (first_says(comm, (lock && lock->lock() == File::Lock::held_by_another) ||
                           !fs::exists(name, ignored)))
    return Leftover::in_use;
  if (first_says(comm, comm.rank() == 0 && fs::is_directory(name, ignored) &&
                           !FolderContents(name).has_parts))
    return Leftover::broken;
  try {
    CheckpointReader::open(comm, name)->verify(comm);
  } catch (const CorruptFile&) {
    return Leftover::broken;
  } catch (const ForeignFile&) {  // its header was never written
    return Leftover::broken;
  }
  comm.run_collectively([&] {
    if (comm.rank() != 0) return;
    if (lock) sync_leftover(temporary);
    adopt();
  });
  return Leftover::whole;
}

bool recover_path(const Communicator& comm, const fs::path& path) {
  fs::path destination;
  std::vector<UnfinishedSave> saves;
  const auto failure = failure_of([&] {
    if (comm.rank() != 0) return;
    if (path.empty()) fail("the path to recover is empty");
    destination = past_links(path);
    saves = unfinished_saves(destination);
    std::erase_if(saves,
                  [&](const UnfinishedSave& save) { return is_outdated(save, destination); });
  });
  comm.agree(failure, checksum(path.native()), "the path to recover");
  while (first_says(comm, !saves.empty())) {
    const fs::path temporary = saves.empty() ? "" : saves.back().temporary;
    const auto adopt = [&] {
      adopt_leftover(temporary, path.has_filename() ? path : path.parent_path());
    };
    if (judge_leftover(comm, temporary, adopt) == Leftover::whole) return true;
    if (!saves.empty()) saves.pop_back();
  }
  return false;
}

void thin_leftovers(const Communicator& comm, const fs::path& path, const fs::path& predecessor) {
  std::vector<UnfinishedSave> saves;
  // The save itself says what is wrong with its path.
  failure_of([&] {
    if (comm.rank() != 0) return;
    const fs::path destination = past_links(path);
    saves = unfinished_saves(destination);
    // Without a file at the path, one that has stepped aside may be the only copy.
    if (fs::exists(destination)) clear_dead_remnants(destination);
  });
  for (bool has_whole = false; first_says(comm, !saves.empty());) {
    const UnfinishedSave save = saves.empty() ? UnfinishedSave{} : saves.back();
    Leftover found = Leftover::in_use;  // as is one that cannot be read
    if (!has_whole) failure_of([&] { found = judge_leftover(comm, save.temporary, [] {}); });
    if (comm.rank() == 0 && (has_whole || found == Leftover::broken))
      failure_of([&] { clear_if_dead(save.temporary); });
    has_whole = first_says(comm, has_whole || (comm.rank() == 0 && found == Leftover::whole &&
                                               !is_outdated(save, predecessor)));
    if (!saves.empty()) saves.pop_back();
  }
}

void adopt_leftover(const fs::path& temporary, const fs::path& path) {
  check_replaceable(path);
  put_in_place(temporary, destination_of(path), Sync::yes);
  std::fputs(
      concat("haloark: recovered ", path, ", which a job had written but not named\n").c_str(),
      stderr);
}

}  // namespace detail

bool recover(MPI_Comm comm, const std::filesystem::path& path) {
  const detail::Communicator ranks(comm);
  std::error_code ignored;
  return detail::recover_path(ranks, path) ||
         detail::first_says(ranks, std::filesystem::exists(path, ignored));
}

}  // namespace haloark
