#include "haloark/archive/detail/archive_core.hpp"

#include <utility>

#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

Buffer ArchiveCore::reallocate(const Executor& executor, const Memory& memory,
                               std::size_t capacity) {
  Buffer bytes(executor, memory, capacity);
  if (capacity_ > 0) {
    launch(executor, Label::grow,
           byte_copy(bytes.data(), data_, static_cast<std::int64_t>(written_)));
    executor.fence();  // the old bytes are about to be freed
  }
  data_ = bytes.data();
  capacity_ = capacity;
  return std::exchange(owned_, std::move(bytes));
}

void ArchiveCore::make_room(const Executor& executor, const Memory& memory, std::size_t bytes,
                            std::size_t spare) {
  Buffer owned = std::move(owned_);
  *this = {};  // which it stays if the allocation fails
  owned.make_room(executor, memory, bytes, spare);
  owned_ = std::move(owned);
  data_ = owned_.data();
  capacity_ = owned_.size();
}

StridedCopy ArchiveCore::transfer_strided(Direction direction, const StridedArray& array,
                                          const Selection& selection, const DenseLayout& layout,
                                          const Index3& origin) {
  const bool packs = direction == Direction::pack;
  const IndexList* const list = selection.list();
  const StridedArray selected = selection.of(array, origin);
  const StridedArray packed = advance(direction, selected, layout);
  StridedCopy copy = packs ? strided_copy(packed, selected, nullptr, list)
                           : strided_copy(selected, packed, list, nullptr);
  copy.has_few_rows = origin[0] + array.extents[0] <= UINT32_MAX;
  return copy;
}

void ArchiveCore::refuse_overrun(std::size_t bytes) const {
  fail("cannot move a cursor by ", bytes, " bytes in an Archive that holds ", written_, " of ",
       capacity_);
}

}  // namespace haloark::detail
