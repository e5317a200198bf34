#include "haloark/checkpoint/background_saver.hpp"

#include "haloark/checkpoint/background.hpp"
#include "haloark/core/fail.hpp"

namespace haloark {
namespace detail {

BasicSaver::BasicSaver(MPI_Comm comm) : background_(std::make_shared<Background>(comm)) {}

Background& BasicSaver::background() const {
  if (!background_) fail("this object has been moved from");
  check_usable(MPI_COMM_WORLD);
  return *background_;
}

bool BasicSaver::test() { return background().advance(Wait::no); }

void BasicSaver::finish() { background().advance(Wait::yes); }

}  // namespace detail

BackgroundSaver::BackgroundSaver(MPI_Comm comm, Checkpoint format)
    : BasicSaver(comm), format_(std::move(format)) {}

void BackgroundSaver::save_list(const Execution& exec, const std::filesystem::path& path,
                                const detail::Records& records) {
  finish();
  detail::save_with(exec, background().comm(), records,
                    [&](detail::Supply& supply) { background().start(path, format_, supply, {}); });
}

}  // namespace haloark
