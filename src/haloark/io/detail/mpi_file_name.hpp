#pragma once

#include <filesystem>
#include <string>

#include "haloark/io/detail/file.hpp"

namespace haloark::detail {

/// A name by which MPI-IO can open a file. It must outlive the open file.
class MpiFileName {
 public:
  explicit MpiFileName(const std::filesystem::path& path);

  const char* c_str() const { return name_.c_str(); }

 private:
  std::string name_;
  File folder_;  // open if the name leads through it
};

}  // namespace haloark::detail
