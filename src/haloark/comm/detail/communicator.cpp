#include "haloark/comm/detail/communicator.hpp"

#include <algorithm>
#include <array>

#include "haloark/comm/detail/stall_warning.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

bool mpi_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void check_usable(MPI_Comm comm) {
  if (!mpi_running())
    fail("MPI is not running: this call belongs between MPI_Init and MPI_Finalize");
  if (comm == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
  int inter = 0;
  check_mpi(MPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
  if (inter != 0) fail("an intercommunicator cannot be used");
}

void check_running(const Executor& executor) {
  if (!executor.runtime_alive()) fail("Kokkos has been finalized");
  if (!mpi_running()) fail("MPI has been finalized");
}

void check_mpi(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> reason{};
  int length = 0;
  MPI_Error_string(code, reason.data(), &length);
  fail(call, " failed: ", reason.data());
}

void meet(MPI_Comm comm) {
  check_usable(comm);
  wait_for_collective("MPI_Ibarrier", [&](auto* request) { return MPI_Ibarrier(comm, request); });
}

std::shared_ptr<const std::atomic<bool>> freed_flag(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) return nullptr;
  using Flag = std::shared_ptr<std::atomic<bool>>;
  static int key = MPI_KEYVAL_INVALID;
  const auto on_free = [](MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*state*/) -> int {
    const std::unique_ptr<Flag> flag(static_cast<Flag*>(attribute));
    **flag = true;
    return MPI_SUCCESS;
  };
  if (key == MPI_KEYVAL_INVALID)
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, nullptr);
  Flag* flag = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, key, static_cast<void*>(&flag), &found);
  if (found == 0) {
    flag = new Flag(std::make_shared<std::atomic<bool>>(false));
    MPI_Comm_set_attr(comm, key, flag);
  }
  return *flag;
}

Communicator::Communicator(MPI_Comm parent, Met met) {
  if (met == Met::no) meet(parent);
  adopt(MPI_Comm_dup(parent, &comm_), "MPI_Comm_dup");
}

std::unique_ptr<Communicator> Communicator::split(int group) const {
  std::unique_ptr<Communicator> part(new Communicator);
  part->adopt(MPI_Comm_split(comm_, group, rank_, &part->comm_), "MPI_Comm_split");
  return part;
}

std::unique_ptr<Communicator> Communicator::split_by_node() const {
  std::unique_ptr<Communicator> node(new Communicator);
  node->adopt(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node->comm_),
              "MPI_Comm_split_type");
  return node;
}

void Communicator::adopt(int code, const char* call) {
  check_mpi(code, call);
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

Communicator::~Communicator() {
  if (comm_ != MPI_COMM_NULL && mpi_running()) MPI_Comm_free(&comm_);
}

void Communicator::agree(const std::optional<std::string>& failure,
                         std::optional<std::uint64_t> fingerprint, std::string_view subject,
                         Met met) const {
  // One reduction finds the lowest failing rank and the least and greatest fingerprint.
  const auto print = static_cast<std::int64_t>(fingerprint.value_or(0) >> 2U);
  std::array<std::int64_t, 3> least{failure ? rank_ : size_, fingerprint ? print : INT64_MAX,
                                    fingerprint ? -print : 0};
  if (met == Met::yes) {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, least.data(), 3, MPI_INT64_T, MPI_MIN, comm_),
              "MPI_Allreduce");
  } else {
    wait_for_collective("MPI_Iallreduce", [&](auto* request) {
      return MPI_Iallreduce(MPI_IN_PLACE, least.data(), 3, MPI_INT64_T, MPI_MIN, comm_, request);
    });
  }
  if (least[0] < size_) {
    std::string message = failure.value_or("");
    broadcast(message, static_cast<int>(least[0]));
    fail(message, size_ > 1 ? concat(" (on rank ", least[0], ")") : "");
  }
  if (least[1] < -least[2]) fail("the ranks disagree about ", subject);
}

void Communicator::broadcast(std::string& text, int root) const {
  std::uint64_t size = text.size();
  broadcast(std::as_writable_bytes(std::span(&size, 1)), root);
  text.resize(size);
  broadcast(std::as_writable_bytes(std::span(text)), root);
}

void Communicator::broadcast(std::span<std::byte> bytes, int root) const {
  constexpr std::size_t step = 1U << 30U;
  for (std::size_t sent = 0; sent < bytes.size(); sent += step) {
    const auto count = static_cast<int>(std::min(step, bytes.size() - sent));
    wait_for_collective("MPI_Ibcast", [&](auto* request) {
      return MPI_Ibcast(bytes.data() + sent, count, MPI_BYTE, root, comm_, request);
    });
  }
}

}  // namespace haloark::detail
