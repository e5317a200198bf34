#include "haloark/comm/progress.hpp"

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

namespace haloark::detail {
namespace {

struct Steps {
  std::mutex mutex;
  std::vector<std::function<bool()>> list;
};

Steps& steps() {
  static auto& all = *new Steps;  // never destroyed, since MPI may still be using what they own
  return all;
}

std::atomic<bool> any_steps{false};

}  // namespace

void progress_until_done(std::function<bool()> step) {
  const std::scoped_lock lock(steps().mutex);
  steps().list.push_back(std::move(step));
  any_steps = true;
}

void make_progress() {
  if (!any_steps.load(std::memory_order_relaxed)) return;
  // The steps run outside the lock, since they may add others, or come back here.
  std::vector<std::function<bool()>> taken;
  {
    const std::scoped_lock lock(steps().mutex);
    taken.swap(steps().list);
    any_steps = false;
  }
  std::erase_if(taken, [](const auto& step) { return step(); });
  const std::scoped_lock lock(steps().mutex);
  for (auto& added : steps().list) taken.push_back(std::move(added));
  taken.swap(steps().list);
  any_steps = !steps().list.empty();
}

}  // namespace haloark::detail
