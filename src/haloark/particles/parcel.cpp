#include "haloark/particles/parcel.hpp"

#include <algorithm>

#include "haloark/core/checksum.hpp"

namespace haloark::detail {

void Parcel::lay_out(std::span<const Attribute> attributes) {
  offsets_.resize(attributes.size());
  bytes_ = 0;
  signature_ = 0;
  int widest = 1;
  for (const int word : {8, 4, 2, 1}) {
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      const Descriptor array = attributes[i].view().describe();
      if (std::min(word_dividing(array.row_bytes()), 8) != word) continue;
      offsets_[i] = bytes_;
      bytes_ += array.row_bytes();
      widest = std::max(widest, word);
      signature_ = fingerprint(signature_, i, array.element.number, array.element.scalar_bytes,
                               array.row_bytes(), array.extents[2], array.extents[3]);
    }
  }
  bytes_ = round_up(bytes_, widest);
}

Descriptor Parcel::column(std::size_t i, const Descriptor& array, std::byte* data) const {
  Descriptor packed = dense(array, data + offsets_[i]);
  packed.strides[0] = static_cast<std::int64_t>(bytes_);
  return packed;
}

}  // namespace haloark::detail
