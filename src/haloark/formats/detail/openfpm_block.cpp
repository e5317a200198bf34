#include "haloark/formats/detail/openfpm_block.hpp"

#include <algorithm>

#include "haloark/core/detail/fail.hpp"
#include "haloark/core/detail/strided_array.hpp"
#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {
namespace {

class Cursor {
 public:
  explicit Cursor(const BlockBytes& block) : block_(block) {}

  std::int64_t offset() const { return offset_; }
  std::int64_t left() const { return block_.size - offset_; }

  std::int64_t number() {
    std::int64_t value = 0;
    if (left() < 8) fail("it ends too soon, at byte ", block_.size);
    block_.read(offset_, std::as_writable_bytes(std::span(&value, 1)));
    offset_ += 8;
    return value;
  }

  /// A count of things that must fit in the rest of the block.
  std::int64_t count(std::int64_t bytes_each, const char* things) {
    const std::int64_t value = number();
    if (value < 0 || value > left() / bytes_each) {
      fail("it claims ", static_cast<std::uint64_t>(value), ' ', things, " of ", bytes_each,
           " bytes, and has ", left(), " bytes left");
    }
    return value;
  }

  Index3 index(int dimension, std::int64_t padding) {
    Index3 values = Index3::filled(padding);
    for (int axis = 0; axis < dimension; ++axis) {
      values[axis] = number();
      if (values[axis] < -max_cells || values[axis] > max_cells)
        fail("a patch has an impossible index");
    }
    return values;
  }

  void skip(std::int64_t bytes) { offset_ += bytes; }

 private:
  const BlockBytes& block_;
  std::int64_t offset_ = 0;
};

void place(StructArray& patch, Cursor& cursor, int dimension) {
  cursor.skip(16 * std::int64_t{dimension});  // the outer box, which the patch's size gives too
  const Index3 first = cursor.index(dimension, 0);
  const Index3 last = cursor.index(dimension, 0);
  const Index3 origin = cursor.index(dimension, 0);
  cursor.skip(8);
  const Box3 own{first, last + Index3{1, 1, 1}};
  bool is_empty = false;
  bool is_inside = true;
  for (int axis = 0; axis < 3; ++axis) {
    is_empty |= last[axis] < first[axis];
    is_inside &=
        first[axis] >= 0 && last[axis] < patch.stored.hi[axis] && first[axis] + origin[axis] >= 0;
  }
  if (!is_empty && !is_inside) fail("a patch owns cells outside itself or the grid");
  patch.own = is_empty ? Box3{} : shifted(own, origin);
  patch.stored = shifted(patch.stored, origin);
}

}  // namespace

StructLayout::StructLayout(const std::vector<ElementType>& members) {
  std::size_t end = 0;
  std::size_t widest = 1;
  for (const ElementType& member : members) {
    end = round_up(end, member.scalar_bytes);
    offsets.push_back(static_cast<std::int64_t>(end));
    end += member.bytes();
    widest = std::max<std::size_t>(widest, member.scalar_bytes);
  }
  // A struct with no members takes a byte.
  bytes = static_cast<std::int64_t>(round_up(std::max<std::size_t>(end, 1), widest));
}

std::int64_t parse_particle_block(const BlockBytes& block, std::int64_t position_bytes,
                                  std::int64_t struct_bytes) {
  Cursor cursor(block);
  const std::int64_t count = cursor.count(position_bytes, "positions");
  cursor.skip(count * position_bytes);
  if (cursor.number() != count) {
    fail("its ", count, " positions do not take ", position_bytes, " bytes each");
  }
  if (cursor.left() % struct_bytes != 0 || cursor.left() / struct_bytes != count) {
    const bool is_even = count > 0 && cursor.left() % count == 0;
    fail(is_even ? concat("a particle's properties take ", cursor.left() / count, " bytes, not ",
                          struct_bytes)
                 : concat("it has ", cursor.left(), " bytes for the properties of ", count,
                          " particles"));
  }
  return count;
}

std::vector<StructArray> parse_grid_block(const BlockBytes& block, int dimension,
                                          std::int64_t struct_bytes) {
  Cursor cursor(block);
  const std::int64_t descriptor_bytes = 8 * descriptor_numbers(dimension);
  const std::int64_t count = cursor.count(8 * dimension + descriptor_bytes, "patches");
  std::vector<StructArray> patches;
  while (std::ssize(patches) < count) {
    const Index3 size = cursor.index(dimension, 1);
    std::int64_t room = cursor.left() / struct_bytes;
    const bool is_empty = std::ranges::count(size, 0) > 0;
    for (const std::int64_t extent : size) {
      if (extent < 0 || extent > (is_empty ? INT32_MAX : room)) {
        fail("a patch of ", shape_text(size, dimension), " cells of ", struct_bytes,
             " bytes does not fit in it");
      }
      room /= std::max<std::int64_t>(extent, 1);
    }
    patches.push_back({cursor.offset(), is_empty ? Box3{} : Box3{{}, size}, {}});
    cursor.skip(patches.back().stored.size() * struct_bytes);
  }
  if (cursor.number() != count || cursor.left() != count * descriptor_bytes) {
    fail("it is not a dense grid of ", dimension, " dimensions with ", struct_bytes,
         " bytes a cell");
  }
  for (StructArray& patch : patches) place(patch, cursor, dimension);
  return patches;
}

std::vector<std::int64_t> descriptor_of(const Box3& box, int dimension) {
  const Index3 last = box.hi - box.lo - Index3{1, 1, 1};
  std::vector<std::int64_t> numbers;
  for (const Index3& index : {Index3{}, last, Index3{}, last, box.lo}) {
    numbers.insert(numbers.end(), index.begin(), index.begin() + dimension);
  }
  numbers.push_back(0);
  return numbers;
}

}  // namespace haloark::detail
