#include "signals.hpp"

#include <atomic>
#include <csignal>

#include "ranks.hpp"

namespace alpine {
namespace {

std::atomic<bool> signalled = false;

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

bool is_asked_to_stop() { return sum_over_ranks(signalled ? 1 : 0) > 0; }

}  // namespace alpine
