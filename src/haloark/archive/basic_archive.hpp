#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>

#include "haloark/archive/messages.hpp"
#include "haloark/archive/packing.hpp"
#include "haloark/archive/selection.hpp"

namespace haloark::detail {

/// All of Archive but the choice of memory space.
///
/// Elements lie in the order of the calls, without header or padding; a View of rank 2 or more goes
/// last index fastest, whatever its layout. Several Views in braces give the same bytes as one call
/// for each, in one launch.
///
/// A call that takes an instance first is ordered on that instance, and may return before its work
/// is done. The others use the memory space's default instance, and are finished on return. A call
/// that is refused throws Error and changes nothing. One thread at a time may use an Archive.
class BasicArchive {
 public:
  BasicArchive(BasicArchive&&) noexcept = default;
  BasicArchive& operator=(BasicArchive&&) noexcept = default;
  ~BasicArchive() = default;

  /// The write cursor: how many bytes the Archive holds.
  std::size_t size() const;
  /// How many bytes lie between the read cursor and the write cursor.
  std::size_t remaining() const;
  /// How many bytes it can hold without growing.
  std::size_t capacity() const;
  /// The bytes, in the Archive's memory space. The address changes only when the capacity does.
  std::byte* data();
  const std::byte* data() const;

  /// Raises the capacity to at least `bytes`, keeping the contents. \ordered
  void reserve(std::size_t bytes) { reserve(default_execution(), bytes); }
  void reserve(const Execution& exec, std::size_t bytes);
  /// Sets the write cursor, growing if need be, for bytes that you put at `data()` yourself.
  /// \ordered
  void resize(std::size_t bytes) { resize(default_execution(), bytes); }
  void resize(const Execution& exec, std::size_t bytes);
  /// Sets both cursors to 0, keeping the capacity.
  void clear();
  /// Sets the read cursor to 0.
  void rewind();

  /// Appends the first `n` elements. \ordered
  void serialize(const Attributes& views, std::size_t n) { serialize(views, 0, n); }
  void serialize(const Execution& exec, const Attributes& views, std::size_t n) {
    serialize(exec, views, 0, n);
  }

  /// Appends `n` elements from `offset` on. \ordered
  void serialize(const Attributes& views, std::size_t offset, std::size_t n) {
    finish<Direction::pack>(views, RangeSelection{offset, n});
  }
  void serialize(const Execution& exec, const Attributes& views, std::size_t offset,
                 std::size_t n) {
    queue<Direction::pack>(exec, views, RangeSelection{offset, n});
  }

  /// Appends the elements that the first `n` indices name. An index out of range is an Error: at
  /// once on a host; on a device, in the first call that comes after the kernel has run. \ordered
  void serialize(const Attributes& views, const Indices& indices, std::size_t n) {
    finish<Direction::pack>(views, ListSelection{indices.view(), n});
  }
  void serialize(const Execution& exec, const Attributes& views, const Indices& indices,
                 std::size_t n) {
    queue<Direction::pack>(exec, views, ListSelection{indices.view(), n});
  }

  /// Appends a box of Views of that rank. \ordered
  template <int Rank>
  void serialize(const Attributes& views, const Box<Rank>& box) {
    finish<Direction::pack>(views, BoxSelection(box));
  }
  template <int Rank>
  void serialize(const Execution& exec, const Attributes& views, const Box<Rank>& box) {
    queue<Direction::pack>(exec, views, BoxSelection(box));
  }

  /// Reads the first `n` elements. A short View grows to `n`; see Attribute. \ordered
  void deserialize(const Attributes& views, std::size_t n) { deserialize(views, 0, n); }
  void deserialize(const Execution& exec, const Attributes& views, std::size_t n) {
    deserialize(exec, views, 0, n);
  }

  /// Reads `n` elements, from `offset` on. A short View grows to `offset + n`, keeping what comes
  /// before the offset; a gap is filled with zeros. \ordered
  void deserialize(const Attributes& views, std::size_t offset, std::size_t n) {
    finish<Direction::unpack>(views, RangeSelection{offset, n});
  }
  void deserialize(const Execution& exec, const Attributes& views, std::size_t offset,
                   std::size_t n) {
    queue<Direction::unpack>(exec, views, RangeSelection{offset, n});
  }

  /// Reads into the elements that the first `n` indices name. A repeated index is refused. No
  /// View grows. \ordered
  void deserialize(const Attributes& views, const Indices& indices, std::size_t n) {
    finish<Direction::unpack>(views, ListSelection{indices.view(), n});
  }
  void deserialize(const Execution& exec, const Attributes& views, const Indices& indices,
                   std::size_t n) {
    queue<Direction::unpack>(exec, views, ListSelection{indices.view(), n});
  }

  /// Reads into a box of Views of that rank. No View grows. \ordered
  template <int Rank>
  void deserialize(const Attributes& views, const Box<Rank>& box) {
    finish<Direction::unpack>(views, BoxSelection(box));
  }
  template <int Rank>
  void deserialize(const Execution& exec, const Attributes& views, const Box<Rank>& box) {
    queue<Direction::unpack>(exec, views, BoxSelection(box));
  }

  /// Sends all the bytes to `rank`. Like MPI_Send, it may wait for the matching receive. \message
  void send(MPI_Comm comm, int rank, int tag = 0, const TransportOptions& options = {}) {
    start_send(comm, rank, tag, options).finish();
  }
  void send(const Execution& exec, MPI_Comm comm, int rank, int tag = 0,
            const TransportOptions& options = {}) {
    start_send(exec, comm, rank, tag, options).finish();
  }

  /// Until the send is finished, the Archive can be read and sent again, but not changed. \message
  [[nodiscard]] Pending<> start_send(MPI_Comm comm, int rank, int tag = 0,
                                     const TransportOptions& options = {}) {
    return start_send(default_execution(), comm, rank, tag, options);
  }
  [[nodiscard]] Pending<> start_send(const Execution& exec, MPI_Comm comm, int rank, int tag = 0,
                                     const TransportOptions& options = {});

  /// Replaces the contents with what `rank` sends, whatever its size, and rewinds. MPI_ANY_SOURCE
  /// and MPI_ANY_TAG work. \message
  Received receive(MPI_Comm comm, int rank, int tag = 0, const TransportOptions& options = {}) {
    return start_receive(comm, rank, tag, options).finish();
  }
  Received receive(const Execution& exec, MPI_Comm comm, int rank, int tag = 0,
                   const TransportOptions& options = {}) {
    return start_receive(exec, comm, rank, tag, options).finish();
  }

  /// Until the receive is finished, the Archive cannot be used. It makes progress while this
  /// process tests or waits in any call of haloark's, but not in your own MPI calls. \message
  [[nodiscard]] Pending<Received> start_receive(MPI_Comm comm, int rank, int tag = 0,
                                                const TransportOptions& options = {}) {
    return start_receive(default_execution(), comm, rank, tag, options);
  }
  [[nodiscard]] Pending<Received> start_receive(const Execution& exec, MPI_Comm comm, int rank,
                                                int tag = 0, const TransportOptions& options = {});

  /// The transport that a send or receive with these options would use. Needs MPI to be running.
  TransportChoice transport(const TransportOptions& options = {}) const;

  // For haloark's own use.
  explicit BasicArchive(const Memory& memory) : memory_(&memory) {}
  /// The bytes up to the write cursor. Throws if a message in flight forbids their use.
  Descriptor describe(bool for_writing) const;
  /// Replaces the contents with that many unknown bytes, and rewinds.
  void make_room(const Device& device, std::size_t bytes);

 private:
  Execution default_execution() const { return memory_->default_execution(); }
  void create_storage();
  ArchiveStorage& storage() {
    if (!storage_) create_storage();
    return *storage_;
  }

  template <Direction direction, class Selection>
  void queue(const Execution& exec, const Attributes& views, const Selection& selection) {
    move_elements<direction>(storage(), exec, views.list(), selection, Wait::no);
  }

  template <Direction direction, class Selection>
  void finish(const Attributes& views, const Selection& selection) {
    move_elements<direction>(storage(), default_execution(), views.list(), selection, Wait::yes);
  }

  const Memory* memory_;
  std::shared_ptr<ArchiveStorage> storage_;  // null until first used, and after a move
};

}  // namespace haloark::detail
