#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace bench {

inline constexpr std::size_t file_bytes_a_rank = 256 << 20;

/// One rank's data.
class Payload {
 public:
  virtual ~Payload() = default;
  virtual void fill() = 0;
  virtual void spoil() = 0;
  virtual bool is_filled() const = 0;
};

/// Ready host arrays, end to end.
class HostPayload final : public Payload {
 public:
  explicit HostPayload(MPI_Comm comm);

  void fill() override;
  void spoil() override;
  bool is_filled() const override;

  std::span<double> numbers() { return numbers_; }

 private:
  double first_;
  std::vector<double> numbers_;
};

/// A way to keep a payload in a new file, durably, and to read it back. Both are collective.
struct Keeper {
  using Action = std::function<void(const std::filesystem::path&)>;

  std::string name;
  std::shared_ptr<Payload> payload;
  Action write;
  Action read;
};

Keeper positioned_keeper(MPI_Comm comm, const std::string& name);
Keeper mpi_io_keeper(MPI_Comm comm, const std::string& name);
// Each of these is defined only where its library was found.
Keeper hdf5_keeper(MPI_Comm comm, const std::string& name);
Keeper adios_keeper(MPI_Comm comm, const std::string& name);

}  // namespace bench
