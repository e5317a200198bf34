#pragma once

namespace alpine {

/// From now on SIGTERM and SIGUSR1 only ask the run to stop.
void catch_stop_signals();

/// Collective. Whether any rank has had one of them.
bool is_asked_to_stop();

}  // namespace alpine
