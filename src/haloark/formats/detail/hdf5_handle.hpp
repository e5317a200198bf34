#pragma once

#include <hdf5.h>

#include <utility>

#include "haloark/formats/detail/container.hpp"

namespace haloark::detail::hdf5 {

/// Keeps HDF5 from printing its error stack, until the end of the scope.
class SilencedErrors {
 public:
  SilencedErrors();
  SilencedErrors(const SilencedErrors&) = delete;
  SilencedErrors& operator=(const SilencedErrors&) = delete;
  ~SilencedErrors();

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
class Hdf5Id {
 public:
  Hdf5Id() = default;
  explicit Hdf5Id(hid_t id) : id_(checked(id)) {}
  Hdf5Id(Hdf5Id&& other) noexcept { std::swap(id_, other.id_); }
  Hdf5Id& operator=(Hdf5Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Id();

  operator hid_t() const { return id_; }
  /// Unlike the destructor, it throws if that fails.
  void close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// A complex number is a compound of two members, which HDF5 matches by name.
Hdf5Id native_type(const ElementType& type, const std::string& real = "r",
                   const std::string& imaginary = "i");
inline std::vector<hsize_t> sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }
/// An empty shape gives a scalar dataspace.
Hdf5Id space_of(const Shape& shape);
/// A dataset's space, with only the slab selected.
Hdf5Id selection(hid_t dataset, const Slab& slab);
/// Opens a file for one process. It takes no lock, since parallel file systems often have none.
Hdf5Id serial_access();

}  // namespace haloark::detail::hdf5
