#include "cli/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/saved_points.hpp"

namespace haloark::cli {
namespace {

constexpr const char* new_line = "\r\x1b[K";  // to the start of this one, and wipe it

}  // namespace

Progress::Progress(const Communicator& comm, const Options& options, std::string activity)
    : options_(options),
      activity_(std::move(activity)),
      ranks_(comm.size()),
      is_wanted_(comm.rank() == 0 && (options.progress || isatty(STDERR_FILENO) != 0)),
      next_(Clock::now() + std::chrono::seconds(options.progress ? 0 : 2)) {}

Progress::~Progress() {
  for (FileReader* const reader : readers_) reader->on_progress = [](std::int64_t /*bytes*/) {};
  if (is_shown_) std::cerr << new_line;
}

void Progress::follow(FileReader& reader, int passes) {
  if (!is_wanted_) return;
  const Catalogue& catalogue = reader.catalogue();
  for (const Entry& entry : catalogue.entries) {
    if (!entry.constant.empty() || !options_.selects(entry.name)) continue;
    const auto add = [&](int /*writer*/, const Box3& box) {
      expected_ += 1.0L * passes * box.size() * entry.element.bytes();
    };
    entry.has_gaps ? for_each_saved_box(catalogue, entry, 0, catalogue.writers, add)
                   : add(0, entry.box());
  }
  readers_.push_back(&reader);
  reader.on_progress = [this](std::int64_t bytes) { advance(bytes); };
}

// Some comparisons take more passes than were expected, so the share stops short of the whole.
void Progress::advance(std::int64_t bytes) {
  done_ += 1.0L * bytes * ranks_;
  if (Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds(250);
  is_shown_ = true;
  const auto percent = static_cast<int>(std::min(100 * done_ / std::max(expected_, 1.0L), 99.0L));
  std::cerr << concat(new_line, activity_, ": ", percent, "%, ", std::fixed, std::setprecision(1),
                      done_ / (1 << 30), " GiB read");
}

}  // namespace haloark::cli
