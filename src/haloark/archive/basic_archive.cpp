#include "haloark/archive/basic_archive.hpp"

#include <algorithm>

#include "haloark/archive/storage.hpp"

namespace haloark::detail {

std::size_t BasicArchive::size() const { return storage_ ? storage_->written : 0; }

std::size_t BasicArchive::remaining() const {
  return storage_ ? storage_->written - storage_->read : 0;
}

std::size_t BasicArchive::capacity() const { return storage_ ? storage_->bytes.size() : 0; }

std::byte* BasicArchive::data() { return storage_ ? storage_->bytes.data() : nullptr; }

const std::byte* BasicArchive::data() const { return storage_ ? storage_->bytes.data() : nullptr; }

void BasicArchive::reserve(const Execution& exec, std::size_t bytes) {
  storage().check_writable();
  storage_->use_on(exec);
  storage_->reserve(exec.device(), bytes);
}

void BasicArchive::resize(const Execution& exec, std::size_t bytes) {
  storage().check_writable();
  storage_->use_on(exec);
  storage_->grow_to_hold(exec.device(), bytes);
  storage_->written = bytes;
  storage_->read = std::min(storage_->read, bytes);
}

void BasicArchive::clear() {
  if (!storage_) return;
  storage_->check_writable();
  storage_->written = 0;
  storage_->read = 0;
}

void BasicArchive::rewind() {
  if (!storage_) return;
  storage_->check_readable();
  storage_->read = 0;
}

Pending<> BasicArchive::start_send(const Execution& exec, MPI_Comm comm, int rank, int tag,
                                   const TransportOptions& options) {
  storage();
  return detail::start_send(storage_, exec, {comm, rank, tag}, options);
}

Pending<Received> BasicArchive::start_receive(const Execution& exec, MPI_Comm comm, int rank,
                                              int tag, const TransportOptions& options) {
  storage();
  return detail::start_receive(storage_, exec, {comm, rank, tag}, options);
}

TransportChoice BasicArchive::transport(const TransportOptions& options) const {
  check_usable(MPI_COMM_WORLD);
  return choose_carrier(*memory_, options).choice;
}

Descriptor BasicArchive::describe(bool for_writing) const {
  if (storage_) for_writing ? storage_->check_writable() : storage_->check_readable();
  Descriptor bytes{.element = {}, .place = memory_->place()};
  bytes.extents[0] = static_cast<std::int64_t>(size());
  return dense(bytes, const_cast<std::byte*>(data()));
}

void BasicArchive::make_room(const Device& device, std::size_t bytes) {
  clear();
  storage().bytes.make_room(device, *memory_, bytes);
  storage_->written = bytes;
}

void BasicArchive::create_storage() { storage_ = std::make_shared<ArchiveStorage>(*memory_); }

}  // namespace haloark::detail
