#pragma once

#include <cstdint>

#include "haloark/device/detail/role.hpp"
#include "haloark/particles/detail/search.hpp"

// Gives the listed particles the coordinates that a search has found for them, in place, and
// changes what goes with those.
namespace haloark::detail {

/// One scalar that has a role.
struct RoleColumn {
  Column column;
  Role::Kind role = Role::Kind::none;
  std::uint8_t axis = 0;
  std::uint8_t bytes = 0;
  bool is_real = false;

  HALOARK_INLINE std::int64_t bits(std::int64_t row) const {
    return bytes == 8 ? column.at<std::int64_t>(row) : column.at<std::int32_t>(row);
  }
  HALOARK_INLINE void set_bits(std::int64_t row, std::int64_t value) const {
    if (bytes == 8) {
      column.at<std::int64_t>(row) = value;
    } else {
      column.at<std::int32_t>(row) = static_cast<std::int32_t>(value);
    }
  }
};

inline constexpr int max_role_columns = 32;

struct Relocation {
  /// The coordinates come first, by axis.
  RoleColumn columns[max_role_columns];
  int column_count = 0;

  RoleColumn found{};                    // the findings' three scalars, as rows of their own
  const std::uint32_t* notes = nullptr;  // without them, every particle changes and none is flipped
  const Row* rows = nullptr;
  const std::uint32_t* links = nullptr;
  // The buckets that take part are the first, and those from `first_sent` on.
  std::int64_t stayers = 0;
  std::int64_t first_sent = 0;
  std::int64_t count = 0;
  std::int64_t first = 0;

  HALOARK_INLINE std::int64_t place_of(std::int64_t k) const {
    return k < stayers ? k : k - stayers + first_sent;
  }
  HALOARK_INLINE std::uint32_t note_at(std::int64_t place) const {
    return notes != nullptr ? notes[links[place]] : Note::changed;
  }

  HALOARK_INLINE void operator()(std::int64_t index) const {
    const std::int64_t place = place_of(first + index);
    const std::uint32_t note = note_at(place);
    if (note == 0) return;
    const std::int64_t row = rows[place];
    // Backwards, since further cells need the old ones.
    HALOARK_NO_UNROLL
    for (int i = column_count - 1; i >= 0; --i)
      change(columns[i], row, found.bits(3 * std::int64_t{links[place]} + columns[i].axis), note);
  }

 private:
  HALOARK_INLINE void change(const RoleColumn& scalar, std::int64_t row, std::int64_t coordinate,
                             std::uint32_t note) const {
    const bool flipped = (note & Note::flipped << scalar.axis) != 0;
    switch (scalar.role) {
      case Role::Kind::block: return scalar.set_bits(row, note / Note::block);
      case Role::Kind::rebased: {
        const std::int64_t distance =
            wrapping_sum(scalar.bits(row), negated(columns[scalar.axis].bits(row)));
        return scalar.set_bits(row,
                               wrapping_sum(coordinate, flipped ? negated(distance) : distance));
      }
      case Role::Kind::reflected: {
        if (!flipped) return;
        const std::int64_t sign = scalar.bytes == 8 ? INT64_MIN : INT32_MIN;
        return scalar.set_bits(
            row, scalar.is_real ? scalar.bits(row) ^ sign : negated(scalar.bits(row)));
      }
      case Role::Kind::fraction:
        if (!flipped) return;
        return scalar.bytes == 8 ? mirror(scalar.column.at<double>(row), 1 - 0x1p-53)
                                 : mirror(scalar.column.at<float>(row), 1 - 0x1p-24F);
      default: return scalar.set_bits(row, coordinate);
    }
  }

  HALOARK_INLINE static std::int64_t negated(std::int64_t number) {
    return wrapping_sum(~number, 1);
  }

  template <class Real>
  HALOARK_INLINE static void mirror(Real& fraction, Real below_one) {
    fraction = lesser(1 - fraction, below_one);
  }
};

}  // namespace haloark::detail
