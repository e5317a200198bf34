#pragma once

#include <cstdio>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

namespace haloark {
namespace detail {

/// Whether a call may wait for other ranks.
enum class Wait : bool { no, yes };

/// Work that has been started. It is over once `advance` has returned true or has thrown.
template <class Result>
class Operation {
 public:
  virtual ~Operation() = default;
  virtual bool advance(Wait wait) = 0;
  virtual Result result() const = 0;
  /// Ends it without waiting for a rank that may never come. False if it should be finished all
  /// the same, since its peers are known to have started.
  virtual bool abandon() { return false; }
};

}  // namespace detail

/// A started operation. It keeps alive what the operation needs, and waits in its destructor if
/// nobody has finished it; an error found that late is printed, since it cannot be thrown.
///
/// If an exception destroys it, it waits for no rank that has not started, so the handler is
/// reached. An exchange is then left undone, a receive is cancelled, and a send goes on by itself.
template <class Result = void>
class Pending {
 public:
  /// Nothing in flight.
  Pending() = default;

  Pending(Pending&&) noexcept = default;

  /// Finishes the operation that it held. \completes
  Pending& operator=(Pending&& other) noexcept {
    if (this != &other) {
      finish_or_report();
      operation_ = std::move(other.operation_);
      result_ = std::move(other.result_);
      exceptions_at_start_ = other.exceptions_at_start_;
    }
    return *this;
  }

  /// \completes
  ~Pending() { finish_or_report(); }

  /// Makes progress without waiting for another rank. True means that the operation is finished.
  /// \completes
  bool test() { return advance(detail::Wait::no); }

  /// Waits until the operation is finished. Calling it again gives the same result. \completes
  Result finish() {
    advance(detail::Wait::yes);
    if constexpr (has_result) return result_;
  }

  // For haloark's own use.
  explicit Pending(std::shared_ptr<detail::Operation<Result>> operation)
      : operation_(std::move(operation)), exceptions_at_start_(std::uncaught_exceptions()) {}

 private:
  static constexpr bool has_result = !std::is_void_v<Result>;

  bool advance(detail::Wait wait) {
    auto operation = std::move(operation_);  // so that one which throws is not tried again
    if (!operation) return true;
    if (!operation->advance(wait)) {
      operation_ = std::move(operation);
      return false;
    }
    if constexpr (has_result) result_ = operation->result();
    return true;
  }

  void finish_or_report() noexcept {
    if (!operation_) return;
    try {
      if (std::uncaught_exceptions() > exceptions_at_start_ && operation_->abandon()) return;
      advance(detail::Wait::yes);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "haloark: an operation was left unfinished: %s\n", error.what());
    }
  }

  std::shared_ptr<detail::Operation<Result>> operation_;
  std::conditional_t<has_result, Result, bool> result_{};
  int exceptions_at_start_ = 0;
};

}  // namespace haloark
