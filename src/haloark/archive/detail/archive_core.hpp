#pragma once

#include <cstddef>
#include <span>

#include "haloark/archive/detail/selection.hpp"
#include "haloark/archive/detail/strided_copy.hpp"
#include "haloark/device/detail/buffer.hpp"

namespace haloark::detail {

/// Packing moves the write cursor, and unpacking the read cursor.
enum class Direction : bool { pack, unpack };

/// Bytes with a write and a read cursor. Every operation of the library packs and unpacks through
/// one: a user's Archive owns its bytes, while a message or a file's tile lends them.
///
/// `append` and `extract` move a cursor and describe a copy. The caller launches the copies
/// together, in a CopyBatch or a Recording.
class ArchiveCore {
 public:
  ArchiveCore() = default;
  /// Borrows the bytes: as empty room for packing, or as contents for unpacking.
  ArchiveCore(Direction direction, std::byte* data, std::size_t bytes)
      : data_(data), capacity_(bytes), written_(direction == Direction::unpack ? bytes : 0) {}

  std::byte* data() const { return data_; }
  std::size_t capacity() const { return capacity_; }
  std::size_t size() const { return written_; }
  std::size_t remaining() const { return written_ - read_; }
  int gpu_index() const { return owned_.gpu_index(); }

  std::size_t cursor(Direction direction) const {
    return direction == Direction::pack ? written_ : read_;
  }
  void seek(Direction direction, std::size_t position) {
    (direction == Direction::pack ? written_ : read_) = position;
  }
  void clear() { written_ = read_ = 0; }

  /// Moves the contents to new bytes of its own, and gives those that it owned before. It fences
  /// if it had any.
  Buffer reallocate(const Executor& executor, const Memory& memory, std::size_t capacity);
  /// Clears it, and owns at least `bytes` afterwards; see Buffer::make_room.
  void make_room(const Executor& executor, const Memory& memory, std::size_t bytes,
                 std::size_t spare = 0);

  /// Moves a cursor past that many bytes, and gives their address. The caller has made room.
  std::byte* advance(Direction direction, std::size_t bytes) {
    const bool packs = direction == Direction::pack;
    std::size_t& cursor = packs ? written_ : read_;
    if (bytes > (packs ? capacity_ : written_) - cursor) refuse_overrun(bytes);
    cursor += bytes;
    return data_ + (cursor - bytes);
  }

  /// Moves a cursor past an array of this shape, and gives that array. With a row pitch it moves
  /// past the first row only, so that the next array's rows come to lie beside these.
  template <int Axes>
  BasicStridedArray<Axes> advance(Direction direction, const BasicStridedArray<Axes>& shape,
                                  const DenseLayout& layout = {}) {
    const std::int64_t bytes = layout.row_pitch > 0 ? shape.row_bytes() : shape.bytes();
    return dense(shape, advance(direction, bytes), layout);
  }

  /// The copy between the selected elements and the bytes at a cursor. `origin` is the index that
  /// the selection gives to the array's element 0.
  StridedCopy transfer(Direction direction, const StridedArray& array, const Selection& selection,
                       const DenseLayout& layout = {}, const Index3& origin = {}) {
    // A range of a plain View is the usual case, and needs no traversal.
    const std::int64_t element_bytes = array.strides[0];
    if (array.rank != 1 || element_bytes != array.element.bytes() || selection.list() != nullptr ||
        layout.row_pitch != 0 || array.is_slice())
      return transfer_strided(direction, array, selection, layout, origin);
    const Box<1> range = selection.box<1>();
    const std::int64_t bytes = range.size() * element_bytes;
    std::byte* const elements = array.data + (range.lo[0] - origin[0]) * element_bytes;
    std::byte* const packed = advance(direction, bytes);
    return direction == Direction::pack ? byte_copy(packed, elements, bytes)
                                        : byte_copy(elements, packed, bytes);
  }

  StridedCopy append(const StridedArray& array, const Selection& selection,
                     const DenseLayout& layout = {}, const Index3& origin = {}) {
    return transfer(Direction::pack, array, selection, layout, origin);
  }
  StridedCopy extract(const StridedArray& array, const Selection& selection,
                      const DenseLayout& layout = {}, const Index3& origin = {}) {
    return transfer(Direction::unpack, array, selection, layout, origin);
  }

 private:
  StridedCopy transfer_strided(Direction direction, const StridedArray& array,
                               const Selection& selection, const DenseLayout& layout,
                               const Index3& origin);
  [[noreturn]] void refuse_overrun(std::size_t bytes) const;

  Buffer owned_;
  std::byte* data_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t written_ = 0;
  std::size_t read_ = 0;
};

}  // namespace haloark::detail
