#pragma once

#include <mpi.h>

#include <map>
#include <string>

namespace haloark {

/// MPI-IO hints, such as `{{"striping_factor", "16"}}`.
using Hints = std::map<std::string, std::string>;

namespace detail {

/// Hints as MPI takes them.
class Info {
 public:
  explicit Info(const Hints& hints);
  Info(const Info&) = delete;
  Info& operator=(const Info&) = delete;
  ~Info() { MPI_Info_free(&info_); }

  MPI_Info handle() const { return info_; }

 private:
  MPI_Info info_ = MPI_INFO_NULL;
};

}  // namespace detail
}  // namespace haloark
