#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/archive/detail/index_check.hpp"
#include "haloark/archive/detail/strided_copy.hpp"
#include "haloark/device/detail/label.hpp"

namespace haloark::detail {

/// Divides numbers below 2^31 with one multiplication and one shift.
struct Divisor {
  std::uint32_t factor = 0;
  std::uint32_t shift = 0;

  static Divisor of(std::uint32_t divisor);
  HALOARK_INLINE std::uint32_t divide(std::uint32_t number) const {
    const std::uint32_t twice = 2 * number;
#ifdef __CUDA_ARCH__
    return __umulhi(twice, factor) >> shift;
#else
    return static_cast<std::uint32_t>(std::uint64_t{twice} * factor >> 32U) >> shift;
#endif
  }

  bool operator==(const Divisor&) const = default;
};

/// A StridedCopy, or part of one, with all decided that a device's threads would have to work out
/// for each word.
///
/// Word w lies `w + sum(divisors[a].divide(w) * steps[a])` words into a side, modulo 2^32 and
/// perhaps below 0. That needs no remainders.
struct alignas(16) DeviceCopy {
  enum class Kind : std::uint8_t {
    contiguous,
    shifted,  // contiguous, from an address that is not aligned as the target is
    strided,
    gather,  // by one list of rows below 2^32, along at most one more axis
    scatter,
    general,  // any lists or slices, and one side may not be aligned
    sum,
    index_check  // of `to_list`; it moves nothing
  };

  std::byte* to = nullptr;
  const std::byte* from = nullptr;

  std::uint32_t words = 0;
  std::uint32_t first_warp = 0;  // in its launch
  Kind kind = Kind::contiguous;
  std::uint8_t word_bytes = 16;
  std::uint8_t head = 0;  // single bytes before and after the words of a contiguous copy
  std::uint8_t tail = 0;
  Combine combine = Combine::assign;
  Number number = Number::opaque;
  bool wide_lists = false;
  bool has_earlier_entries = false;

  Divisor divisors[max_rank] = {};  // by the words of a run, of a run along axis 0, and so on
  std::uint32_t to_steps[max_rank] = {};
  std::uint32_t from_steps[max_rank] = {};

  // A listed side leaves axis 0 out of its steps.
  const std::byte* to_list = nullptr;
  const std::byte* from_list = nullptr;
  std::int64_t to_row_bytes = 0;
  std::int64_t from_row_bytes = 0;
  std::int64_t list_stride = 0;
  std::uint64_t row_limit = StridedCopy::no_limit;
  std::int64_t entries = 0;  // of the lists, from this copy's first on
  Lanes to_lanes{};
  Lanes from_lanes{};
  std::uint32_t rows = 0;
  std::uint32_t last_row = 0;  // below the limit, for a gather or a scatter
  std::int32_t earlier_terms = 0;

  /// Entry i of a table also says which copies the warps of stretch i belong to. So the table grows
  /// with the copies, and not with their sizes.
  std::int32_t first_candidate = 0;
  std::int32_t candidates = 0;

  bool negated = false;
  bool syncs = false;
  bool is_holder = false;

  bool operator==(const DeviceCopy&) const = default;
};

/// A copy takes whole warps, of the widest size that any GPU has.
inline constexpr std::uint32_t warp_threads = 64;

/// Up to this many copies travel inside the functor, and need no table on the device: those of
/// eight Views, and the check of their list.
inline constexpr int max_inline_copies = 9;

/// Copies whose targets are disjoint, but for a sum's terms.
struct CopyLaunch {
  Label label = Label::copy;
  std::span<const DeviceCopy> copies{};
  /// The same in device memory, if they are too many for a functor.
  const DeviceCopy* resident = nullptr;
  IndexCheck check{};
  std::int64_t warps = 0;
  std::uint32_t warp_words = 0;
  std::uint32_t stretch_shift = 0;  // a stretch has 2 to this power warps
};

/// Sets `table` to the same copies for a device. It cuts those that count or span more than
/// `most_words`.
void make_device_copies(std::span<const StridedCopy> copies, std::vector<DeviceCopy>& table,
                        std::int64_t most_words = std::int64_t{1} << 30U);

/// Shares the copies out among warps.
CopyLaunch assign_warps(std::span<DeviceCopy> table);

}  // namespace haloark::detail
