#include "haloark/checkpoint/background.hpp"

#include <chrono>
#include <cstdio>
#include <utility>

#include "haloark/comm/sums.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works. So a
// save is finished even if its object outlives that call.
Background::Background(MPI_Comm comm) : comm_(comm) {
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &finalize_key_, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key_, this);
}

Background::~Background() {
  if (!mpi_running()) return;
  // This rank may be alone on its way to MPI_Abort, and must not wait for the others.
  if (std::uncaught_exceptions() > exceptions_at_start_) flight_.reset();
  MPI_Comm_delete_attr(MPI_COMM_SELF, finalize_key_);
  MPI_Comm_free_keyval(&finalize_key_);
}

int Background::at_finalize(MPI_Comm /*self*/, int /*key*/, void* background, void* /*state*/) {
  auto& self = *static_cast<Background*>(background);
  const auto failure = failure_of([&] { self.advance(Wait::yes); });
  if (failure && self.comm_.rank() == 0) {
    std::fprintf(stderr, "haloark: a save that nobody waited for has failed: %s\n",
                 failure->c_str());
  }
  return MPI_SUCCESS;
}

void Background::make_room(std::size_t bytes) {
  if (bytes <= room_) return;
  copy_.reset();
  room_ = 0;
  // Counts of particles drift. Pages that are never touched cost nothing.
  const std::size_t generous = bytes + bytes / 8;
  copy_.reset(new (std::nothrow) std::byte[generous]);
  if (!copy_) fail("cannot allocate ", generous, " bytes for the copy of a background save");
  room_ = generous;
}

void Background::start(const std::filesystem::path& path, const Checkpoint& format, Supply& supply,
                       std::function<void()> committed) {
  Flight flight{std::make_unique<Draft>(comm_, path, format, supply), std::move(committed)};
  Draft& draft = *flight.draft;
  comm_.together([&] {
    make_room(draft.bytes());
    draft.copy_aside(supply, copy_.get());
  });
  comm_.together([&] {
    flight.written = std::async(std::launch::async, &Draft::write_and_sync, &draft, copy_.get());
  });
  flight_ = std::move(flight);
}

bool Background::advance(Wait wait) {
  if (!flight_) return true;
  comm_.agree({}, fingerprint(0, wait),
              "whether to test or to finish a save: all must make the same calls");
  if (wait == Wait::no) {
    const bool done =
        flight_->written.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    if (reduced(comm_, done ? 1 : 0, MPI_MIN) == 0) return false;
  }
  Flight flight = std::move(*flight_);
  flight_.reset();
  comm_.together([&] { flight.written.get(); });
  flight.draft->commit();
  if (flight.committed) flight.committed();
  return true;
}

}  // namespace haloark::detail
