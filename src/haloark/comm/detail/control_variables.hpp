#pragma once

#include <optional>
#include <string>

namespace haloark::detail {

/// Reads MPI's settings through MPI_T. Starting that can take 0.2 s. It must end before MPI does,
/// since some MPIs crash in the other order.
class ControlVariables {
 public:
  ControlVariables();
  ControlVariables(const ControlVariables&) = delete;
  ControlVariables& operator=(const ControlVariables&) = delete;
  ~ControlVariables();

  /// Whether a flag or a number is other than zero. Empty if MPI has no such variable.
  std::optional<bool> flag(const std::string& name) const;

 private:
  bool started_ = false;
};

}  // namespace haloark::detail
