#pragma once

#include <cstdint>
#include <string>

namespace haloark::detail {

/// What profilers show for a kernel, a fence or a region.
enum class Label : std::uint8_t {
  pack,
  unpack,
  copy,
  add,
  grow,
  search,
  bucket,
  wrap,
  weigh,
  fence,
  fill,
  accumulate,
  sync,
  redistribute,
  box_copy,
  shift,
  migrate,
  sort,
  save,
  load
};

/// A lasting string, since Kokkos takes std::string and building one may allocate.
const std::string& text(Label label);

}  // namespace haloark::detail
