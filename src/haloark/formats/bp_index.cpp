#include "haloark/formats/bp_index.hpp"

#include "haloark/io/damage.hpp"
#include "haloark/io/file.hpp"

namespace haloark::detail {

void check_bp_parts(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) return;
  for (const char* part : {"md.idx", "md.0"}) {
    require_sound(std::filesystem::exists(path / part, ignored), path, "it lacks ", part);
  }
}

}  // namespace haloark::detail
