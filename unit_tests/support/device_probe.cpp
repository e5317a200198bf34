// Describes the device, its driver, the MPI and the transport, a line each. Exits with 77 if there
// is no device.
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <iostream>
#include <string>

#include <haloark/haloark.hpp>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

struct Description {
  std::string name;
  std::string driver;
  bool is_cpu = false;  // so that any MPI can read its memory
};

#if defined(KOKKOS_ENABLE_CUDA)

bool has_device() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

Description describe(const Exec& exec) {
  int version = 0;
  cudaDriverGetVersion(&version);
  return {exec.cuda_device_prop().name,
          "for CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10)};
}

#elif defined(KOKKOS_ENABLE_HIP)

bool has_device() {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess && count > 0;
}

Description describe(const Exec& /*exec*/) {
  int version = 0;
  static_cast<void>(hipDriverGetVersion(&version));
  const hipDeviceProp_t& device = Exec::hip_device_prop();
  return {std::string(device.name) + " " + device.gcnArchName, "HIP " + std::to_string(version)};
}

#elif defined(KOKKOS_ENABLE_SYCL)

bool has_device() { return !sycl::device::get_devices().empty(); }

Description describe(const Exec& exec) {
  const sycl::device device = exec.sycl_queue().get_device();
  return {device.get_info<sycl::info::device::name>() + (device.is_cpu() ? " (a CPU)" : ""),
          device.get_platform().get_info<sycl::info::platform::name>() + " " +
              device.get_info<sycl::info::device::driver_version>(),
          device.is_cpu()};
}

#else

bool has_device() { return false; }
Description describe(const Exec& /*exec*/) { return {}; }

#endif

std::string mpi_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string all = text.data();
  return all.substr(0, all.find_first_of(",\n"));
}

}  // namespace

int main(int argc, char** argv) {
  if (!has_device()) {
    std::cout << "Kokkos' " << Exec::name() << " back end has no device here\n";
    return 77;
  }
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const Description device = describe(Exec());
    const haloark::TransportChoice transport = haloark::Archive<>().transport();
    const bool direct = device.is_cpu || transport.mode == haloark::Transport::direct;
    std::cout << "back end: " << Exec::name() << "\nKokkos: " << KOKKOS_VERSION / 10000 << '.'
              << KOKKOS_VERSION / 100 % 100 << '.' << KOKKOS_VERSION % 100
              << "\ndevice: " << device.name << "\ndriver: " << device.driver
              << "\nMPI: " << mpi_name() << "\ntransport: " << transport.text()
              << "\ndirect is possible: " << (direct ? "yes" : "no") << '\n';
  }
  MPI_Finalize();
}
