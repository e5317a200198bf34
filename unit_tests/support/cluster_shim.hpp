#pragma once

#include <map>
#include <string>

// Plays, through PMPI, what MPI does on a cluster.
namespace support {

struct ClusterShim {
  /// As Open MPI on Lustre: with a striping hint it creates a file, and then opens it as asked.
  bool has_lustre = false;
  std::map<std::string, std::string> creation_hints{};  // of the last file that was created there

  bool has_a_node_a_rank = false;
  /// The most that one call has looked up in a group. Open MPI searches all of it for each.
  int most_ranks_looked_up = 0;
};

ClusterShim& cluster_shim();

}  // namespace support
