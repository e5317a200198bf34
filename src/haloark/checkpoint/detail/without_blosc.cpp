#include "haloark/checkpoint/detail/codec.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void require_codec() {
  fail("compressed checkpoints need a haloark that is built with -DHALOARK_WITH_BLOSC=ON");
}

std::size_t compress(std::span<const std::byte> /*elements*/, const ElementType& /*type*/,
                     std::byte* /*to*/) {
  require_codec();
  return 0;
}

bool decompress(std::span<const std::byte> /*stored*/, std::size_t /*bytes*/,
                std::vector<std::byte>& /*to*/) {
  require_codec();
  return false;
}

}  // namespace haloark::detail
