#include "haloark/comm/detail/progress.hpp"

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

namespace haloark::detail {
namespace {

// These two are never destroyed, since MPI may still be using what the steps own.
std::mutex& steps_mutex() {
  static auto& mutex = *new std::mutex;
  return mutex;
}

std::vector<std::function<bool()>>& steps() {
  static auto& all = *new std::vector<std::function<bool()>>;
  return all;
}

std::atomic<bool> any_steps{false};

}  // namespace

void progress_until_done(std::function<bool()> step) {
  const std::scoped_lock lock(steps_mutex());
  steps().push_back(std::move(step));
  any_steps = true;
}

void make_progress() {
  if (!any_steps.load(std::memory_order_relaxed)) return;
  // The steps run outside the lock, since they may add others, or come back here.
  std::vector<std::function<bool()>> taken;
  {
    const std::scoped_lock lock(steps_mutex());
    taken.swap(steps());
    any_steps = false;
  }
  std::erase_if(taken, [](const auto& step) { return step(); });
  const std::scoped_lock lock(steps_mutex());
  for (auto& added : steps()) taken.push_back(std::move(added));
  taken.swap(steps());
  any_steps = !steps().empty();
}

}  // namespace haloark::detail
