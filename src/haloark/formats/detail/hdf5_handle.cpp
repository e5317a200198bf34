#include "haloark/formats/detail/hdf5_handle.hpp"

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail::hdf5 {
namespace {

hid_t native_scalar(const ElementType& type) {
  const bool is_signed = type.number == Number::signed_integer;
  if (type.number == Number::floating) {
    if (type.scalar_bytes == 4) return H5T_NATIVE_FLOAT;
    return type.scalar_bytes == 8 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_LDOUBLE;
  }
  switch (type.scalar_bytes) {
    case 8: return is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
    case 4: return is_signed ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
    case 2: return is_signed ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT16;
    default: return is_signed ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
  }
}

}  // namespace

SilencedErrors::SilencedErrors() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

SilencedErrors::~SilencedErrors() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

void throw_cause() {
  std::string cause = "HDF5 gives no reason";
  const H5E_walk2_t note = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &cause);
  H5Eclear2(H5E_DEFAULT);
  std::erase(cause, '\n');
  throw Error(cause);
}

// MPI_Finalize closes HDF5, and any call after that would open it again.
Hdf5Id::~Hdf5Id() {
  if (id_ < 0 || !mpi_running()) return;
  const SilencedErrors silenced;
  H5Idec_ref(id_);
}

void Hdf5Id::close() {
  if (id_ >= 0) checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)));
}

Hdf5Id native_type(const ElementType& type, const std::string& real, const std::string& imaginary) {
  if (type.components == 1) return Hdf5Id(H5Tcopy(native_scalar(type)));
  Hdf5Id complex(H5Tcreate(H5T_COMPOUND, type.bytes()));
  checked(H5Tinsert(complex, real.c_str(), 0, native_scalar(type)));
  checked(H5Tinsert(complex, imaginary.c_str(), type.scalar_bytes, native_scalar(type)));
  return complex;
}

Hdf5Id space_of(const Shape& shape) {
  return Hdf5Id(shape.empty() ? H5Screate(H5S_SCALAR)
                              : H5Screate_simple(static_cast<int>(shape.size()),
                                                 sizes(shape).data(), nullptr));
}

Hdf5Id selection(hid_t dataset, const Slab& slab) {
  Hdf5Id space(H5Dget_space(dataset));
  const int axes = checked(H5Sget_simple_extent_ndims(space));
  if (axes == 0 && elements_in(slab.count) == 1) return space;
  if (axes != std::ssize(slab.count)) fail("it has ", axes, " axes, not ", slab.count.size());
  checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes(slab.start).data(), nullptr,
                              sizes(slab.count).data(), nullptr));
  return space;
}

Hdf5Id serial_access() {
  Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true));
  return access;
}

}  // namespace haloark::detail::hdf5
