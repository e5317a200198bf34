#pragma once

#include <functional>

// Work that belongs to the whole process, and goes on during any of haloark's waits. So waiting for
// one message never starves another.
namespace haloark::detail {

/// From now on each turn of a wait calls `step`, until that returns true. It must not wait or
/// throw.
void progress_until_done(std::function<bool()> step);

/// Calls each step once. It costs one comparison if there is no such work.
void make_progress();

}  // namespace haloark::detail
