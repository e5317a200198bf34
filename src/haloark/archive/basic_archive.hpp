#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "haloark/archive/detail/object_reader.hpp"
#include "haloark/archive/detail/object_writer.hpp"
#include "haloark/archive/detail/packing.hpp"
#include "haloark/archive/detail/selection.hpp"
#include "haloark/archive/indices.hpp"

namespace haloark::detail {

/// Tells `write(exec, a)` from `write(a, b)`.
template <class T>
concept NoExecution =
    !ExecutionSpace<std::remove_cvref_t<T>> && !std::is_same_v<std::remove_cvref_t<T>, Execution>;

/// An Archive without its messages and its choice of memory space.
///
/// Serialized elements lie in the order of the calls, without header or padding; a View of rank 2
/// or more goes last index fastest, whatever its layout. Several Views in braces give the same
/// bytes as one call for each, in one launch.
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
    transfer_range(storage(), Direction::pack, default_execution(), Wait::yes, views.list(), offset,
                   n);
  }
  void serialize(const Execution& exec, const Attributes& views, std::size_t offset,
                 std::size_t n) {
    transfer_range(storage(), Direction::pack, exec, Wait::no, views.list(), offset, n);
  }

  /// Appends the elements that the first `n` indices name. An index out of range is an Error: at
  /// once on a host; on a device, in the first call that comes after the kernel has run. \ordered
  void serialize(const Attributes& views, const Indices& indices, std::size_t n) {
    transfer_listed(storage(), Direction::pack, default_execution(), Wait::yes, views.list(),
                    indices.view(), n);
  }
  void serialize(const Execution& exec, const Attributes& views, const Indices& indices,
                 std::size_t n) {
    transfer_listed(storage(), Direction::pack, exec, Wait::no, views.list(), indices.view(), n);
  }

  /// Appends a box of Views of that rank. \ordered
  template <int Rank>
  void serialize(const Attributes& views, const Box<Rank>& box) {
    transfer_box(storage(), Direction::pack, default_execution(), Wait::yes, views.list(), box);
  }
  template <int Rank>
  void serialize(const Execution& exec, const Attributes& views, const Box<Rank>& box) {
    transfer_box(storage(), Direction::pack, exec, Wait::no, views.list(), box);
  }

  /// Reads the first `n` elements. A short View grows to `n`; see Attribute. \ordered
  void deserialize(const Attributes& views, std::size_t n) { deserialize(views, 0, n); }
  void deserialize(const Execution& exec, const Attributes& views, std::size_t n) {
    deserialize(exec, views, 0, n);
  }

  /// Reads `n` elements, from `offset` on. A short View grows to `offset + n`, keeping what comes
  /// before the offset; a gap is filled with zeros. \ordered
  void deserialize(const Attributes& views, std::size_t offset, std::size_t n) {
    transfer_range(storage(), Direction::unpack, default_execution(), Wait::yes, views.list(),
                   offset, n);
  }
  void deserialize(const Execution& exec, const Attributes& views, std::size_t offset,
                   std::size_t n) {
    transfer_range(storage(), Direction::unpack, exec, Wait::no, views.list(), offset, n);
  }

  /// Reads into the elements that the first `n` indices name. A repeated index is refused. No
  /// View grows. \ordered
  void deserialize(const Attributes& views, const Indices& indices, std::size_t n) {
    transfer_listed(storage(), Direction::unpack, default_execution(), Wait::yes, views.list(),
                    indices.view(), n);
  }
  void deserialize(const Execution& exec, const Attributes& views, const Indices& indices,
                   std::size_t n) {
    transfer_listed(storage(), Direction::unpack, exec, Wait::no, views.list(), indices.view(), n);
  }

  /// Reads into a box of Views of that rank. No View grows. \ordered
  template <int Rank>
  void deserialize(const Attributes& views, const Box<Rank>& box) {
    transfer_box(storage(), Direction::unpack, default_execution(), Wait::yes, views.list(), box);
  }
  template <int Rank>
  void deserialize(const Execution& exec, const Attributes& views, const Box<Rank>& box) {
    transfer_box(storage(), Direction::unpack, exec, Wait::no, views.list(), box);
  }

  /// Appends whole objects: numbers, enums, trivially copyable structs, strings, the standard
  /// containers, pairs, tuples, optionals, variants, Views, and any type with a `serialize`. The
  /// host's parts take one upload, and the Views one launch. \ordered
  template <NoExecution First, class... Rest>
  void write(const First& first, const Rest&... rest) {
    ObjectWriter(storage(), default_execution())(first, rest...).finish(Wait::yes);
  }
  template <class First, class... Rest>
  void write(const Execution& exec, const First& first, const Rest&... rest) {
    ObjectWriter(storage(), exec)(first, rest...).finish(Wait::no);
  }

  /// Reads whole objects, of the types that were written. A View of the written extents is filled
  /// in place, and any other is allocated anew. After an Error the cursor is where it was, and so
  /// are the objects, unless a `serialize` of yours had begun. The host's parts are there on
  /// return.
  /// \ordered
  template <NoExecution First, class... Rest>
  void read(First&& first, Rest&&... rest) {
    ObjectReader(storage(), default_execution())(std::forward<First>(first),
                                                 std::forward<Rest>(rest)...)
        .finish(Wait::yes);
  }
  template <class First, class... Rest>
  void read(const Execution& exec, First&& first, Rest&&... rest) {
    ObjectReader(storage(), exec)(std::forward<First>(first), std::forward<Rest>(rest)...)
        .finish(Wait::no);
  }

  // For haloark's own use.
  explicit BasicArchive(const Memory& memory) : memory_(&memory) {}
  /// The bytes up to the write cursor. Throws if a message in flight forbids their use.
  StridedArray describe(bool for_writing) const;
  /// Replaces the contents with that many unknown bytes, and rewinds.
  void make_room(const Executor& executor, std::size_t bytes);

  ArchiveState& storage() { return *shared_storage(); }

 protected:
  const Memory& memory() const { return *memory_; }
  Execution default_execution() const { return memory_->default_execution(); }
  const std::shared_ptr<ArchiveState>& shared_storage() {
    if (!storage_) create_storage();
    return storage_;
  }

 private:
  void create_storage();

  const Memory* memory_;
  std::shared_ptr<ArchiveState> storage_;  // null until first used, and after a move
};

}  // namespace haloark::detail
