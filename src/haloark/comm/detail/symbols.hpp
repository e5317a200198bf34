#pragma once

namespace haloark::detail {

/// Gives the address of a C function, or null. The MPI that runs a program need not be the one that
/// it was built with, so its extensions are looked up at run time.
using SymbolFinder = void* (*)(const char* name);

/// Looks in the program, and in the UCX that MPI has loaded. It loads nothing.
void* loaded_symbol(const char* name);

template <class Function>
Function* function_named(const char* name, SymbolFinder finder) {
  return reinterpret_cast<Function*>(finder(name));
}

}  // namespace haloark::detail
