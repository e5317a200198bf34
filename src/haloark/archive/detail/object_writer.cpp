#include "haloark/archive/detail/object_writer.hpp"

#include <cstring>
#include <limits>

#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/archive/detail/whole_views.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

ObjectWriter::ObjectWriter(ArchiveState& archive, const Execution& exec,
                           std::vector<bool>* significant)
    : archive_(archive), exec_(exec), significant_(significant) {
  archive.begin(Direction::pack, exec);
  archive.in_serialize = true;
}

ObjectWriter::~ObjectWriter() { archive_.in_serialize = false; }

void ObjectWriter::put_tag(const std::string& name) {
  auto known = std::ranges::find(names_, &name);
  if (known == names_.end())
    known = std::ranges::find_if(names_, [&](const std::string* other) { return *other == name; });
  if (known == names_.end()) {
    constexpr std::size_t most = std::numeric_limits<TypeTag>::max();
    if (names_.size() == most) fail("one write cannot have more than ", most, " types");
    known = names_.insert(names_.end(), &name);
  }
  put(static_cast<TypeTag>(known - names_.begin()));
}

std::size_t ObjectWriter::enter(const std::string& name, std::uint32_t version) {
  if (++depth_ > max_object_depth)
    fail("cannot write ", name, ": objects may nest ", max_object_depth, " deep, and no deeper");
  put(version);
  put(std::uint64_t{0});  // the length, which `leave` fills in
  return std::exchange(object_, values_.size());
}

void ObjectWriter::leave(std::size_t outer) {
  const std::uint64_t length = values_.size() - object_;
  std::memcpy(&values_[object_ - sizeof length], &length, sizeof length);
  object_ = outer;
  --depth_;
}

void ObjectWriter::put_view(const std::string& label, ListedView view) {
  const Executor& executor = exec_.executor();
  const AnyRankArray& array = view.array;
  const bool is_null = array.data == nullptr && array.bytes() > 0;  // as with fixed extents
  put(label);
  put(is_null);
  if (is_null) return;
  put_plain(array.extents.data(), array.rank);
  view.offset_at = values_.size();
  put(std::uint64_t{0});
  if (array.bytes() == 0) return;

  const bool on_host = array.place == Place::host;
  if (!on_host && !executor.reaches(array.place)) refuse_unreachable(label, array.place, executor);
  // What an unmanaged View wraps may be a local variable of the `serialize`.
  if (on_host && (!executor.is_host() || (depth_ > 0 && !view.storage))) {
    view.snapshot = round_up(snapshots_.size(), 16);
    snapshots_.resize(*view.snapshot + array.bytes());
    copy_whole_on_host(dense(array, &snapshots_[*view.snapshot]), array);
  }
  view.object = object_;
  views_.push_back(std::move(view));
}

void ObjectWriter::mark(std::size_t end, std::size_t bytes, const std::vector<bool>& pattern) {
  if (std::find(pattern.begin(), pattern.end(), false) == pattern.end()) return;
  significant_->resize(std::max(significant_->size(), end), true);
  for (std::size_t i = 0; i < bytes; ++i)
    (*significant_)[end - bytes + i] = pattern[i % pattern.size()];
}

// Views are read in `finish`, so one that is refilled between two uses would give its last
// contents for both.
void ObjectWriter::check_variables_written_once() {
  std::vector<std::tuple<std::size_t, const void*, const void*>> uses;
  for (const ListedView& view : views_) {
    if (view.object != 0 && !view.snapshot)
      uses.emplace_back(view.object, view.variable, view.array.data);
  }
  std::ranges::sort(uses);
  if (std::ranges::adjacent_find(uses) == uses.end()) return;
  fail(
      "a `serialize` writes one View twice, as if it were scratch. Views are read when the write "
      "ends, so give each use its own");
}

void ObjectWriter::finish(Wait wait) {
  const Executor& executor = exec_.executor();
  ArchiveCore& core = archive_.core;
  check_variables_written_once();

  // The padding aligns the first View. The others follow by falling alignment, without gaps.
  FrameHeader header{.value_bytes = values_.size()};
  for (const std::string* const name : names_) put_plain(name->c_str(), name->size() + 1);
  const std::size_t start = core.size();
  const std::size_t host_bytes = round_up(start + sizeof header + values_.size(), 16) - start;
  values_.resize(host_bytes - sizeof header);
  header.name_bytes = values_.size() - header.value_bytes;
  std::ranges::stable_sort(views_, std::greater{}, [](const ListedView& view) {
    return word_dividing(view.array.bytes());
  });
  for (const ListedView& view : views_) header.view_bytes += view.array.bytes();

  archive_.grow_to_hold(executor, start + host_bytes + header.view_bytes);
  std::byte* snapshots = snapshots_.data();
  std::byte* staged = nullptr;
  if (!executor.is_host()) {
    snapshots = archive_.stage(executor, snapshots_.size() + host_bytes);
    staged = std::ranges::copy(snapshots_, snapshots).out;
  }

  try {
    std::byte* const host_part = core.advance(Direction::pack, host_bytes);
    archive_.batch.clear();
    for (const ListedView& view : views_) {
      const std::uint64_t offset = core.size() - start - host_bytes;
      std::memcpy(&values_[view.offset_at], &offset, sizeof offset);
      for_each_copy(core.advance(Direction::pack, view.array),
                    view.snapshot ? dense(view.array, snapshots + *view.snapshot) : view.array,
                    [&](const StridedCopy& copy) { archive_.batch.add(copy); });
      if (significant_ != nullptr) mark(core.size() - start, view.array.bytes(), view.significant);
    }
    std::byte* const on_host = executor.is_host() ? host_part : staged;
    std::memcpy(on_host, &header, sizeof header);
    std::ranges::copy(values_, on_host + sizeof header);
    if (!executor.is_host()) executor.upload(host_part, staged, host_bytes);
    archive_.batch.run(executor, Label::pack);
    if (wait == Wait::yes) executor.fence();
  } catch (...) {
    core.seek(Direction::pack, start);
    throw;
  }
  if (significant_ != nullptr && !significant_->empty())
    significant_->resize(core.size() - start, true);
}

}  // namespace haloark::detail
