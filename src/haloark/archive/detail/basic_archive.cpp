#include "haloark/archive/basic_archive.hpp"

#include <algorithm>

#include "haloark/archive/detail/archive_state.hpp"

namespace haloark::detail {

std::size_t BasicArchive::size() const { return storage_ ? storage_->core.size() : 0; }

std::size_t BasicArchive::remaining() const { return storage_ ? storage_->core.remaining() : 0; }

std::size_t BasicArchive::capacity() const { return storage_ ? storage_->core.capacity() : 0; }

std::byte* BasicArchive::data() { return storage_ ? storage_->core.data() : nullptr; }

const std::byte* BasicArchive::data() const { return storage_ ? storage_->core.data() : nullptr; }

void BasicArchive::reserve(const Execution& exec, std::size_t bytes) {
  storage().check_writable();
  storage_->use_on(exec);
  storage_->reserve(exec.executor(), bytes);
}

void BasicArchive::resize(const Execution& exec, std::size_t bytes) {
  storage().check_writable();
  storage_->use_on(exec);
  storage_->grow_to_hold(exec.executor(), bytes);
  ArchiveCore& core = storage_->core;
  if (bytes < core.size()) storage_->open_frame.reset();
  core.seek(Direction::pack, bytes);
  core.seek(Direction::unpack, std::min(core.cursor(Direction::unpack), bytes));
}

void BasicArchive::clear() {
  if (!storage_) return;
  storage_->check_writable();
  storage_->clear();
}

void BasicArchive::rewind() {
  if (!storage_) return;
  storage_->check_readable();
  storage_->rewind();
}

StridedArray BasicArchive::describe(bool for_writing) const {
  if (storage_) for_writing ? storage_->check_writable() : storage_->check_readable();
  StridedArray bytes{.element = {}, .place = memory_->place()};
  bytes.extents[0] = static_cast<std::int64_t>(size());
  return dense(bytes, const_cast<std::byte*>(data()));
}

void BasicArchive::make_room(const Executor& executor, std::size_t bytes) {
  clear();
  storage().core.make_room(executor, *memory_, bytes);
  storage_->core.advance(Direction::pack, bytes);
}

void BasicArchive::create_storage() { storage_ = std::make_shared<ArchiveState>(*memory_); }

}  // namespace haloark::detail
