#include "haloark/checkpoint/background_saver.hpp"

#include "haloark/checkpoint/detail/background_writer.hpp"

namespace haloark {
namespace detail {

BasicSaver::BasicSaver(MPI_Comm comm) : background_(std::make_shared<BackgroundWriter>(comm)) {}

BackgroundWriter& BasicSaver::background() const {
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
  detail::save_with(exec, background().comm(), records, [&](detail::DataProvider& provider) {
    background().start(path, format_, provider, {});
  });
}

}  // namespace haloark
