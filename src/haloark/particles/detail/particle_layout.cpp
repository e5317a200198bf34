#include "haloark/particles/detail/particle_layout.hpp"

#include <algorithm>

#include "haloark/core/detail/checksum.hpp"

namespace haloark::detail {

void ParticleLayout::lay_out(std::span<const Attribute> attributes) {
  order_.clear();
  bytes_ = 0;
  signature_ = 0;
  int widest = 1;
  for (const int word : {8, 4, 2, 1}) {
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      const StridedArray array = attributes[i].view().describe();
      if (std::min(word_dividing(array.row_bytes()), 8) != word) continue;
      order_.push_back(i);
      bytes_ += array.row_bytes();
      widest = std::max(widest, word);
      signature_ = fingerprint(signature_, i, array.element.number, array.element.scalar_bytes,
                               array.row_bytes(), array.extents[2], array.extents[3]);
    }
  }
  bytes_ = round_up(bytes_, widest);
}

}  // namespace haloark::detail
