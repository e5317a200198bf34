#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "haloark/archive/detail/object_frame.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/device/execution.hpp"

namespace haloark::detail {

struct ArchiveState;

/// The part of a `read` that knows no types. It fetches frames, takes bytes from them within their
/// bounds, and copies Views. The Archive's cursor moves only in `finish`.
class FrameReader {
 public:
  FrameReader(ArchiveState& archive, const Execution& exec);
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;
  ~FrameReader();

  void finish(Wait wait);

  /// Whether the values that have been passed are the last in the Archive.
  bool is_at_end() const;

  /// Keeps this read from filling the Views that an earlier one has filled in place.
  void avoid_targets_of(FrameReader& earlier) {
    filled_ = std::move(earlier.filled_);
    longest_filled_ = earlier.longest_filled_;
  }

 protected:
  struct Position {
    std::size_t frame = 0;
    std::size_t offset = 0;  // among its values
    std::size_t end = 0;     // of the frame's values, or of the enclosing object's
    const std::string* object = nullptr;
    int depth = 0;
  };

  /// Throws, naming both, unless the next value has this type.
  void expect(const std::string& name);

  const std::byte* take(std::size_t bytes) {
    if (bytes > at_.end - at_.offset) refuse_damaged("a value runs past its end");
    at_.offset += bytes;
    return frames_[at_.frame].values.data() + (at_.offset - bytes);
  }
  template <class Number>
  Number take() {
    Number number{};
    std::memcpy(&number, take(sizeof number), sizeof number);
    return number;
  }
  /// Takes bytes that must each be 0 or 1, and gives the last.
  bool take_flags(std::size_t count = 1);
  /// The length of a container whose elements take at least that many bytes each.
  std::size_t take_count(std::size_t element_bytes);
  std::size_t take_alternative(std::size_t alternatives);

  /// These three pass over an object that has a `serialize`, or enclose the call of that.
  void skip_object(const std::string& name, unsigned version);
  std::pair<Position, unsigned> enter(const std::string& name);
  void leave(const Position& after);

  /// Takes a View's label and extents, and points `stored` at its elements in the Archive. False if
  /// the View had no storage.
  bool take_view(std::string& label, AnyRankArray& stored);
  /// Counts a View against the bytes that the frames have for all of them.
  void spend(const AnyRankArray& stored);
  /// Whether the View can be filled in place: it has the extents, and no other target of this read
  /// has its elements.
  bool may_fill(const AnyRankArray& target, const AnyRankArray& stored) const;
  [[noreturn]] void refuse_view(const std::string& label, const AnyRankArray& target,
                                const AnyRankArray* stored) const;
  void queue_view(const std::string& label, const AnyRankArray& target, const AnyRankArray& stored,
                  bool in_place);
  /// Copies the queued Views in one launch.
  void copy_views();

  Position at_;

 private:
  void enter_next_frame(const std::string& wanted);
  ObjectFrame fetch_frame(std::size_t start, const std::string& wanted);
  void fetch(std::size_t start, std::span<std::byte> bytes);
  const std::string& name_of(TypeTag tag) const;
  [[noreturn]] void refuse_damaged(const char* cause) const;

  ArchiveState& archive_;
  Execution exec_;
  std::vector<ObjectFrame> frames_;
  std::size_t view_budget_ = 0;  // so that Views which share bytes cannot allocate without bound
  std::vector<std::pair<AnyRankArray, AnyRankArray>> queued_;  // target and source
  std::multimap<const std::byte*, AnyRankArray> filled_;       // in place, by their ends
  std::int64_t longest_filled_ = 0;
};

}  // namespace haloark::detail
