#pragma once

#include <stdexcept>

namespace haloark {

/// Everything that haloark refuses or fails to do is thrown as an Error, in every build type.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace haloark
