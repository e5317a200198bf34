#pragma once

#include <mpi.h>

#include "haloark/io/hints.hpp"

namespace haloark::detail {

/// Hints as MPI takes them.
class MpiInfo {
 public:
  explicit MpiInfo(const Hints& hints);
  MpiInfo(const MpiInfo&) = delete;
  MpiInfo& operator=(const MpiInfo&) = delete;
  ~MpiInfo() { MPI_Info_free(&info_); }

  MPI_Info handle() const { return info_; }

 private:
  MPI_Info info_ = MPI_INFO_NULL;
};

}  // namespace haloark::detail
