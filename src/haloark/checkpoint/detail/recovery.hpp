#pragma once

#include <filesystem>
#include <functional>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/io/detail/temporary_name.hpp"

namespace haloark::detail {

/// For a save that begins now. `predecessor` is the newest checkpoint that it replaces or outdates,
/// and need not exist.
SaveTag tag_after(const std::filesystem::path& predecessor);

/// Whether another save has ended since this one began, so that it must not be recovered.
bool is_outdated(const UnfinishedSave& save, const std::filesystem::path& predecessor);

enum class Leftover : std::uint8_t {
  in_use,  // by a job that is still running
  broken,
  whole
};

/// Collective. Judges what a save has left under a temporary name, which only rank 0 needs to give.
/// If that is whole, rank 0 makes it durable and calls `adopt`, while no other job may touch it.
/// Throws if it cannot be read, and may be whole.
Leftover judge_leftover(const Communicator& comm, const std::filesystem::path& temporary,
                        const std::function<void()>& adopt);

/// Collective. Of what killed saves to `path` have left, it keeps only the newest that is whole. So
/// jobs that all die in their first save do not fill the disk.
void thin_leftovers(const Communicator& comm, const std::filesystem::path& path,
                    const std::filesystem::path& predecessor);

/// Gives a whole leftover its name, and prints that.
void adopt_leftover(const std::filesystem::path& temporary, const std::filesystem::path& path);

/// Collective. Gives `path` the newest whole save that was left unfinished, and says whether there
/// was one.
bool recover_path(const Communicator& comm, const std::filesystem::path& path);

}  // namespace haloark::detail
