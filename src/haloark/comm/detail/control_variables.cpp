#include "haloark/comm/detail/control_variables.hpp"

#include <mpi.h>

#include <cstdint>

namespace haloark::detail {

ControlVariables::ControlVariables() {
  // Open MPI makes this the thread level of all MPI, so we ask for the one that it has.
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  int provided = 0;
  started_ = MPI_T_init_thread(level, &provided) == MPI_SUCCESS;
}

ControlVariables::~ControlVariables() {
  if (started_) MPI_T_finalize();
}

std::optional<bool> ControlVariables::flag(const std::string& name) const {
  int index = 0;
  if (!started_ || MPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS) return std::nullopt;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  int count = 0;
  if (MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) != MPI_SUCCESS) return std::nullopt;
  std::uint64_t value = 0;  // has room for any one value, of whatever type
  const bool is_read = count == 1 && MPI_T_cvar_read(handle, &value) == MPI_SUCCESS;
  MPI_T_cvar_handle_free(&handle);
  return is_read ? std::optional(value != 0) : std::nullopt;
}

}  // namespace haloark::detail
