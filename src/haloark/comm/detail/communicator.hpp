#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace haloark::detail {

class Executor;

/// Whether MPI calls are allowed: after MPI_Init and before MPI_Finalize.
bool mpi_running();

/// Throws unless MPI is running and `comm` is an intracommunicator.
void check_usable(MPI_Comm comm);

/// Throws if MPI or Kokkos has been finalized.
void check_running(const Executor& executor);

/// Throws, with MPI's own explanation, unless `code` is MPI_SUCCESS.
void check_mpi(int code, const char* call);

/// Checks a user's communicator, and waits until all its ranks are in this call. Then a blocking
/// collective cannot hold up one that is still sending an Archive.
void meet(MPI_Comm comm);

/// Turns true when a user's communicator is freed, after which its handle may name another. Null
/// for those that cannot be. Threads must call this one at a time.
std::shared_ptr<const std::atomic<bool>> freed_flag(MPI_Comm comm);

/// Calls `work`, and returns the message of what it throws.
template <class Work>
std::optional<std::string> failure_of(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {  // a user's `serialize` may throw anything
    return "something was thrown that is no std::exception";
  }
  return std::nullopt;
}

/// Whether this call has already been through a collective. If so, every rank is in the call, and
/// the next collective may block, which takes a third of the instructions.
enum class Met : bool { no, yes };

/// The tags on a Communicator. A halo's exchanges have one of their own, and use all of its tags.
inline constexpr int swap_tag = 0;
inline constexpr int count_tag = 1;
inline constexpr int agreed_tag = 2;

/// A private duplicate of the user's communicator, so that no message of ours can meet one of
/// theirs. Its MPI errors are returned, and become Errors.
class Communicator {
 public:
  /// Collective.
  explicit Communicator(MPI_Comm parent, Met met = Met::no);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  MPI_Comm handle() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Collective. The ranks that give one group, or that share memory, in their order.
  std::unique_ptr<Communicator> split(int group) const;
  std::unique_ptr<Communicator> split_by_node() const;

  /// Collective. If any rank has a failure, all throw that of the lowest. Otherwise, if the
  /// fingerprints differ, all throw that the ranks disagree about `subject`. A rank without one
  /// agrees with any.
  void agree(const std::optional<std::string>& failure,
             std::optional<std::uint64_t> fingerprint = {}, std::string_view subject = {},
             Met met = Met::no) const;

  /// Collective. Calls `work`; if it throws on any rank, it throws on all.
  template <class Work>
  void run_collectively(const Work& work, Met met = Met::no) const {
    agree(failure_of(work), 0, {}, met);
  }

  /// Collective. Gives every rank the root's text.
  void broadcast(std::string& text, int root) const;
  /// The same, for bytes whose number all know.
  void broadcast(std::span<std::byte> bytes, int root) const;

 private:
  Communicator() = default;
  /// Takes over the handle, once MPI has made it.
  void adopt(int code, const char* call);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace haloark::detail
