#pragma once

#include <hdf5.h>

#include <utility>

#include "haloark/formats/container.hpp"

namespace haloark::detail::hdf5 {

/// Keeps HDF5 from printing its error stack, until the end of the scope.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Throws the innermost cause on HDF5's error stack.
[[noreturn]] void throw_cause();

template <class Result>
Result checked(Result result) {
  if (result < 0) throw_cause();
  return result;
}

/// Owns an identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept { std::swap(id_, other.id_); }
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }
  /// Unlike the destructor, it throws if that fails.
  void close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

hid_t native_type(const ElementType& type);
/// For an empty shape, a scalar one.
Handle space_of(const Shape& shape);
/// A dataset's space, with only the slab selected.
Handle selection(hid_t dataset, const Slab& slab);
/// For one process. It takes no lock, since parallel file systems often have none.
Handle serial_access();

}  // namespace haloark::detail::hdf5
