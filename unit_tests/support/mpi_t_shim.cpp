#include "support/mpi_t_shim.hpp"

#include <mpi.h>

#include <cstring>
#include <iterator>

support::ToolShim& support::tool_shim() {
  static ToolShim state;
  return state;
}

namespace {

std::map<std::string, int>* played_variables() {
  auto& variables = support::tool_shim().variables;
  return variables.has_value() ? &*variables : nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_T_init_thread(int required, int* provided) {
  if (played_variables() == nullptr) return PMPI_T_init_thread(required, provided);
  if (!support::tool_shim().starts) return MPI_T_ERR_CANNOT_INIT;
  ++support::tool_shim().open_sessions;
  support::tool_shim().thread_level = required;
  *provided = required;
  return MPI_SUCCESS;
}

int MPI_T_finalize() {
  if (played_variables() == nullptr) return PMPI_T_finalize();
  --support::tool_shim().open_sessions;
  return MPI_SUCCESS;
}

int MPI_T_cvar_get_index(const char* name, int* index) {
  auto* const variables = played_variables();
  if (variables == nullptr) return PMPI_T_cvar_get_index(name, index);
  const auto found = variables->find(name);
  if (found == variables->end()) return MPI_T_ERR_INVALID_NAME;
  *index = static_cast<int>(std::distance(variables->begin(), found));
  return MPI_SUCCESS;
}

int MPI_T_cvar_handle_alloc(int index, void* object, MPI_T_cvar_handle* handle, int* count) {
  auto* const variables = played_variables();
  if (variables == nullptr) return PMPI_T_cvar_handle_alloc(index, object, handle, count);
  ++support::tool_shim().open_handles;
  *handle = reinterpret_cast<MPI_T_cvar_handle>(&std::next(variables->begin(), index)->second);
  *count = 1;
  return MPI_SUCCESS;
}

int MPI_T_cvar_read(MPI_T_cvar_handle handle, void* value) {
  if (played_variables() == nullptr) return PMPI_T_cvar_read(handle, value);
  std::memcpy(value, reinterpret_cast<const int*>(handle), sizeof(int));
  return MPI_SUCCESS;
}

int MPI_T_cvar_handle_free(MPI_T_cvar_handle* handle) {
  if (played_variables() == nullptr) return PMPI_T_cvar_handle_free(handle);
  --support::tool_shim().open_handles;
  *handle = MPI_T_CVAR_HANDLE_NULL;
  return MPI_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
