#include "support/cluster_shim.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace support {

ClusterShim& cluster_shim() {
  static ClusterShim state;
  return state;
}

}  // namespace support

using namespace support;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_File_open(MPI_Comm comm, const char* name, int mode, MPI_Info info, MPI_File* file) {
  if (cluster_shim().has_lustre && (mode & MPI_MODE_CREATE) != 0) {
    auto& hints = cluster_shim().creation_hints = {};
    for (const char* key : {"striping_factor", "striping_unit", "stripe_width", "stripe_size"}) {
      std::array<char, 32> value{};
      int is_set = 0;
      PMPI_Info_get(info, key, value.size() - 1, value.data(), &is_set);
      if (is_set != 0) hints[key] = value.data();
    }
    if (!hints.empty()) std::ofstream(name).close();
  }
  return PMPI_File_open(comm, name, mode, info, file);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part) {
  if (!cluster_shim().has_a_node_a_rank) return PMPI_Comm_split_type(comm, type, key, info, part);
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return PMPI_Comm_split(comm, rank, key, part);
}

int MPI_Group_translate_ranks(MPI_Group from, int count, const int ranks[], MPI_Group to,
                              int translated[]) {
  cluster_shim().most_ranks_looked_up = std::max(cluster_shim().most_ranks_looked_up, count);
  return PMPI_Group_translate_ranks(from, count, ranks, to, translated);
}

int MPI_Comm_compare(MPI_Comm one, MPI_Comm other, int* likeness) {
  int count = 0;
  PMPI_Comm_size(one, &count);
  cluster_shim().most_ranks_looked_up = std::max(cluster_shim().most_ranks_looked_up, count);
  return PMPI_Comm_compare(one, other, likeness);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
