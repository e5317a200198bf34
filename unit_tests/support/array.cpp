#include "support/array.hpp"

#include <algorithm>

#include "support/platform.hpp"

namespace support {
namespace {

using haloark::detail::StridedArray;

constexpr std::byte filler{0x5a};

}  // namespace

AnyArray::AnyArray(std::string label, const haloark::detail::ElementType& element,
                   const Extents& extents, Layout layout) {
  State state;
  state.label = std::move(label);
  state.layout = layout;
  state.array.element = element;
  state.array.rank = static_cast<int>(extents.size());
  state.array.place = exec().executor().memory().place();
  std::ranges::copy(extents, state.array.extents.begin());
  allocate(std::move(state));
  assign_bytes({});
}

AnyArray::Storage::~Storage() {
  if (!outgrown) fence();
}

void AnyArray::allocate(State state) {
  StridedArray& array = state.array;
  std::int64_t stride = array.element.bytes() * (state.layout == Layout::strided ? 2 : 1);
  for (int step = 0; step < array.rank; ++step) {
    const int axis = state.layout == Layout::left ? step : array.rank - 1 - step;
    array.strides[axis] = stride;
    stride *= array.extents[axis] + (state.layout == Layout::strided ? 1 : 0);
  }
  state.span = stride;
  state.storage = std::make_shared<Storage>();
  if (stride > 0) state.storage->bytes = platform().allocate(stride);
  array.data = state.storage->bytes.get();
  state_ = std::make_shared<const State>(std::move(state));
}

AnyArray AnyArray::part(int axis, std::int64_t first, std::int64_t count) const {
  State state = *state_;
  state.layout = Layout::strided;
  state.array.narrow(axis, first, count);
  AnyArray subview;
  subview.state_ = std::make_shared<const State>(std::move(state));
  return subview;
}

AnyArray AnyArray::grown(const haloark::detail::Growth& growth) const {
  State state = *state_;
  state.storage->outgrown = true;
  state.array.extents[0] = growth.rows;
  AnyArray larger;
  larger.allocate(std::move(state));
  if (growth.zero_rest) larger.assign_bytes(std::vector<std::byte>(larger.strided().bytes()));
  return larger;
}

std::size_t AnyArray::offset_of(std::int64_t element) const {
  std::size_t offset = 0;
  for (int axis = strided().rank - 1; axis >= 0; --axis) {
    offset += element % extent(axis) * strided().strides[axis];
    element /= extent(axis);
  }
  return offset;
}

void AnyArray::assign_bytes(const std::vector<std::byte>& elements) const {
  ASSERT_LE(std::ssize(elements), strided().bytes());
  const std::int64_t size = strided().element.bytes();
  std::vector<std::byte> storage(state_->span, filler);
  for (std::int64_t i = 0; i * size < std::ssize(elements); ++i) {
    std::copy_n(&elements[i * size], size, &storage[offset_of(i)]);
  }
  if (!storage.empty()) platform().write(strided().data, std::move(storage));
}

std::vector<std::byte> AnyArray::bytes() const {
  const std::int64_t size = strided().element.bytes();
  std::vector<std::byte> storage = read(strided().data, state_->span);
  std::vector<std::byte> elements(strided().bytes());
  for (std::int64_t i = 0; i * size < std::ssize(elements); ++i) {
    std::byte* const element = &storage[offset_of(i)];
    std::copy_n(element, size, &elements[i * size]);
    std::fill_n(element, size, filler);
  }
  EXPECT_EQ(std::ranges::count(storage, filler), std::ssize(storage))
      << "something wrote between the elements of " << label();
  return elements;
}

}  // namespace support
