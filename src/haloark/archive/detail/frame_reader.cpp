#include "haloark/archive/detail/frame_reader.hpp"

#include <algorithm>

#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/archive/detail/whole_views.hpp"
#include "haloark/archive/object_traits.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

FrameReader::FrameReader(ArchiveState& archive, const Execution& exec)
    : archive_(archive), exec_(exec) {
  archive.begin(Direction::unpack, exec);
  if (archive.open_frame) {
    const ObjectFrame& frame = frames_.emplace_back(std::move(*archive.open_frame));
    at_ = {0, frame.next, frame.values.size()};
    view_budget_ = frame.view_bytes;
  }
  archive.in_serialize = true;
}

FrameReader::~FrameReader() {
  archive_.in_serialize = false;
  if (archive_.open_frame && !frames_.empty()) archive_.open_frame = std::move(frames_.front());
}

void FrameReader::finish(Wait wait) {
  if (wait == Wait::yes) exec_.executor().fence();
  archive_.open_frame.reset();
  frames_.back().next = at_.offset;
  for (ObjectFrame& frame : frames_) {
    if (&frame == &frames_.back() && frame.next < frame.values.size()) {
      archive_.open_frame = std::move(frame);
    } else {
      const std::size_t end = frame.views_start + frame.view_bytes;
      archive_.core.advance(Direction::unpack, end - archive_.core.cursor(Direction::unpack));
    }
  }
  frames_.clear();
}

bool FrameReader::is_at_end() const {
  const ObjectFrame& frame = frames_[at_.frame];
  return at_.offset == at_.end && frame.views_start + frame.view_bytes == archive_.core.size();
}

void FrameReader::fetch(std::size_t start, std::span<std::byte> bytes) {
  const Executor& executor = exec_.executor();
  const std::byte* from = archive_.core.data() + start;
  if (!executor.is_host()) {
    std::byte* const staged = archive_.stage(executor, bytes.size());
    executor.download(staged, from, bytes.size());
    executor.fence();  // the host reads them next
    from = staged;
  }
  std::copy_n(from, bytes.size(), bytes.begin());
}

ObjectFrame FrameReader::fetch_frame(std::size_t start, const std::string& wanted) {
  std::size_t left = archive_.core.size() - start;
  if (left == 0) fail("cannot read ", wanted, ": the Archive has no bytes left");
  FrameHeader header{.magic = 0};
  if (left >= sizeof header) fetch(start, std::as_writable_bytes(std::span(&header, 1)));
  if (header.magic != FrameHeader::expected_magic) {
    fail("cannot read ", wanted,
         ": the Archive's next bytes do not come from `write`; those of "
         "`serialize` need `deserialize`");
  }
  left -= sizeof header;
  for (const std::uint64_t bytes : {header.value_bytes, header.name_bytes, header.view_bytes}) {
    if (bytes > left) {
      fail("cannot read ", wanted, ": a part of its write takes ", bytes,
           " bytes and the Archive has ", left, " left");
    }
    left -= bytes;
  }
  if (header.value_bytes == 0) refuse_damaged("a write has no values");

  ObjectFrame frame;
  frame.values.resize(header.value_bytes + header.name_bytes);
  fetch(start + sizeof header, frame.values);
  frame.views_start = start + sizeof header + frame.values.size();
  frame.view_bytes = header.view_bytes;
  std::string_view names(reinterpret_cast<const char*>(frame.values.data()) + header.value_bytes,
                         header.name_bytes);
  for (std::size_t end = names.find('\0'); end != 0 && end != std::string_view::npos;
       end = names.find('\0')) {
    frame.names.emplace_back(names.substr(0, end));
    names.remove_prefix(end + 1);
  }
  frame.matched.resize(frame.names.size());
  frame.values.resize(header.value_bytes);
  return frame;
}

// A read goes over its values twice, so the frame may have been fetched already.
void FrameReader::enter_next_frame(const std::string& wanted) {
  const std::size_t next = at_.end == 0 ? 0 : at_.frame + 1;
  if (next == frames_.size()) {
    frames_.push_back(fetch_frame(frames_.empty()
                                      ? archive_.core.cursor(Direction::unpack)
                                      : frames_.back().views_start + frames_.back().view_bytes,
                                  wanted));
    view_budget_ += frames_.back().view_bytes;
  }
  at_ = {next, 0, frames_[next].values.size()};
}

const std::string& FrameReader::name_of(TypeTag tag) const {
  const std::vector<std::string>& names = frames_[at_.frame].names;
  if (tag >= names.size()) refuse_damaged("a value has no type");
  return names[tag];
}

void FrameReader::expect(const std::string& name) {
  if (at_.offset == at_.end) {
    if (at_.object != nullptr)
      fail("cannot read ", name, " in ", *at_.object, ", which was written with fewer members");
    enter_next_frame(name);
  }
  const auto tag = take<TypeTag>();
  const std::string& written = name_of(tag);
  const std::string*& matched = frames_[at_.frame].matched[tag];
  if (matched == &name) return;
  if (written != name) {
    fail("cannot read ", name, at_.object != nullptr ? " in " + *at_.object : "",
         ": what was written there is ", written);
  }
  matched = &name;
}

bool FrameReader::take_flags(std::size_t count) {
  const std::span flags(take(count), count);
  if (std::ranges::any_of(flags, [](std::byte flag) { return flag > std::byte{1}; }))
    refuse_damaged("a bool is neither true nor false");
  return !flags.empty() && flags.back() != std::byte{0};
}

std::size_t FrameReader::take_count(std::size_t element_bytes) {
  const auto count = take<std::uint64_t>();
  if (count > (at_.end - at_.offset) / element_bytes) {
    fail("cannot read a container of ", count, " elements: the Archive has ", at_.end - at_.offset,
         " bytes left for it, so it is damaged");
  }
  return count;
}

std::size_t FrameReader::take_alternative(std::size_t alternatives) {
  const auto index = take<std::uint32_t>();
  if (index >= alternatives) refuse_damaged("a variant has no such alternative");
  return index;
}

void FrameReader::skip_object(const std::string& name, unsigned version) {
  if (at_.depth == max_object_depth)
    fail("cannot read ", name, ": objects may nest ", max_object_depth, " deep, and no deeper");
  const auto written = take<std::uint32_t>();
  if (written > version)
    fail("cannot read ", name, " of version ", written, ": this program's is version ", version);
  take(take<std::uint64_t>());
}

std::pair<FrameReader::Position, unsigned> FrameReader::enter(const std::string& name) {
  const auto version = take<std::uint32_t>();
  const auto length = take<std::uint64_t>();
  take(length);
  const Position after = at_;
  at_ = {after.frame, after.offset - length, after.offset, &name, after.depth + 1};
  return {after, version};
}

void FrameReader::leave(const Position& after) {
  if (at_.offset != at_.end) {
    fail("cannot read ", *at_.object, ": it was written with more members, of which the next is ",
         name_of(take<TypeTag>()));
  }
  at_ = after;
}

bool FrameReader::take_view(std::string& label, AnyRankArray& stored) {
  const std::size_t length = take_count(1);
  label.assign(reinterpret_cast<const char*>(take(length)), length);
  stored.data = nullptr;
  if (take_flags()) return false;
  std::int64_t room = static_cast<std::int64_t>(max_buffer_bytes) / stored.element.bytes();
  for (int axis = 0; axis < stored.rank; ++axis) {
    stored.extents[axis] = take<std::int64_t>();
    if (stored.extents[axis] < 0 || stored.extents[axis] > room)
      refuse_damaged("a View's size overflows");
    room /= std::max<std::int64_t>(stored.extents[axis], 1);
  }
  const auto offset = take<std::uint64_t>();
  const ObjectFrame& frame = frames_[at_.frame];
  const auto bytes = static_cast<std::size_t>(stored.bytes());
  if (offset > frame.view_bytes || bytes > frame.view_bytes - offset) {
    fail("cannot read ", view_name(label), " of ", bytes, " bytes: the Archive has ",
         frame.view_bytes - std::min(offset, frame.view_bytes), " left for it, so it is damaged");
  }
  ArchiveCore elements(Direction::unpack, archive_.core.data() + frame.views_start + offset, bytes);
  stored = elements.advance(Direction::unpack, stored);
  return true;
}

bool FrameReader::may_fill(const AnyRankArray& target, const AnyRankArray& stored) const {
  if (target.extents != stored.extents) return false;
  if (target.bytes() == 0) return true;
  if (target.data == nullptr || !target.writable) return false;
  const std::byte* const end = target.data + span_of(target);
  for (auto other = filled_.upper_bound(target.data);
       other != filled_.end() && other->first - end < longest_filled_; ++other) {
    if (overlap(other->second, target)) return false;
  }
  return true;
}

void FrameReader::refuse_view(const std::string& label, const AnyRankArray& target,
                              const AnyRankArray* stored) const {
  const std::string where = concat("cannot read into ", view_name(label),
                                   at_.object != nullptr ? " in " + *at_.object : "");
  constexpr const char* remedy =
      "; only a non-const variable that holds a whole, managed View can be allocated anew, and "
      "never "
      "with other fixed extents";
  if (stored == nullptr) fail(where, ": the View that was written had no storage", remedy);
  if (target.extents != stored->extents) {
    fail(where, ", which is ", shape_text(target.extents, target.rank),
         ": the View that was written is ", shape_text(stored->extents, stored->rank), remedy);
  }
  if (target.data == nullptr) fail(where, ", which has no storage", remedy);
  fail(where,
       target.writable ? ", which overlaps another target of this read"
                       : ", which has const elements",
       remedy);
}

void FrameReader::queue_view(const std::string& label, const AnyRankArray& target,
                             const AnyRankArray& stored, bool in_place) {
  if (stored.bytes() == 0) return;
  if (target.place != Place::host && !exec_.executor().reaches(target.place))
    refuse_unreachable(label, target.place, exec_.executor());
  queued_.emplace_back(target, stored);
  if (!in_place) return;
  filled_.emplace(target.data + span_of(target), target);
  longest_filled_ = std::max(longest_filled_, span_of(target));
}

void FrameReader::spend(const AnyRankArray& stored) {
  const auto bytes = static_cast<std::size_t>(stored.bytes());
  if (bytes > view_budget_) refuse_damaged("two Views share their bytes");
  view_budget_ -= bytes;
}

void FrameReader::copy_views() {
  if (queued_.empty()) return;
  const Executor& executor = exec_.executor();
  // A host's View that the kernel cannot reach is filled from pinned memory afterwards.
  std::size_t staged_bytes = 0;
  for (const auto& [target, stored] : queued_) {
    if (!executor.reaches(target.place)) staged_bytes += round_up(stored.bytes(), 16);
  }
  ArchiveCore staged(Direction::pack,
                     staged_bytes > 0 ? archive_.stage(executor, staged_bytes) : nullptr,
                     staged_bytes);
  archive_.batch.clear();
  for (auto& [target, stored] : queued_) {
    const bool direct = executor.reaches(target.place);
    const AnyRankArray to =
        direct ? target
               : dense(stored, staged.advance(Direction::pack, round_up(stored.bytes(), 16)));
    for_each_copy(to, stored, [&](const StridedCopy& copy) { archive_.batch.add(copy); });
    stored = to;
  }
  const auto queued = std::exchange(queued_, {});
  archive_.batch.run(executor, Label::unpack);
  if (staged_bytes == 0) return;
  executor.fence();  // the host reads them next
  for (const auto& [target, from] : queued) {
    if (!executor.reaches(target.place)) copy_whole_on_host(target, from);
  }
}

void FrameReader::refuse_damaged(const char* cause) const {
  fail("cannot read", at_.object != nullptr ? ' ' + *at_.object : "",
       ": the Archive is damaged, since ", cause);
}

}  // namespace haloark::detail
