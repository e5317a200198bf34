#include "haloark/comm/detail/symbols.hpp"

#include <dlfcn.h>

namespace haloark::detail {

void* loaded_symbol(const char* name) {
  if (void* const symbol = dlsym(RTLD_DEFAULT, name)) return symbol;
  // A UCX that came with a plug-in may be hidden from the program.
  void* const ucx = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (ucx == nullptr) return nullptr;
  void* const symbol = dlsym(ucx, name);
  dlclose(ucx);  // MPI still holds it
  return symbol;
}

}  // namespace haloark::detail
