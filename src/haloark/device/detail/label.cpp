#include "haloark/device/detail/label.hpp"

#include <array>

namespace haloark::detail {

const std::string& text(Label label) {
  // Never destroyed: an object with static lifetime may still fence in its destructor.
  static const auto& texts = *new std::array<std::string, 20>{
      "haloark::pack",    "haloark::unpack",       "haloark::copy",     "haloark::add",
      "haloark::grow",    "haloark::search",       "haloark::bucket",   "haloark::wrap",
      "haloark::weigh",   "haloark::fence",        "haloark::fill",     "haloark::accumulate",
      "haloark::sync",    "haloark::redistribute", "haloark::box_copy", "haloark::shift",
      "haloark::migrate", "haloark::sort",         "haloark::save",     "haloark::load"};
  return texts[static_cast<std::size_t>(label)];
}

}  // namespace haloark::detail
