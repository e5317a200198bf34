#include "haloark/io/detail/mpi_info.hpp"

#include <utility>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

MpiInfo::MpiInfo(const Hints& hints) {
  // MPI would abort on these.
  for (const auto& [key, value] : hints) {
    if (key.empty() || key.size() >= MPI_MAX_INFO_KEY || value.empty() ||
        value.size() >= MPI_MAX_INFO_VAL) {
      fail("the hint \"", key, "\" = \"", value, "\" has an empty or overlong key or value");
    }
  }
  check_mpi(MPI_Info_create(&info_), "MPI_Info_create");
  for (const auto& [key, value] : hints) MPI_Info_set(info_, key.c_str(), value.c_str());
  // Before 4.1.6, Open MPI reads only the second of each pair, and other MPIs read only the first.
  for (const auto& [standard, own] :
       {std::pair("striping_factor", "stripe_width"), std::pair("striping_unit", "stripe_size")}) {
    if (hints.contains(standard) == hints.contains(own)) continue;
    const auto [given, missing] =
        hints.contains(own) ? std::pair(own, standard) : std::pair(standard, own);
    MPI_Info_set(info_, missing, hints.at(given).c_str());
  }
}

}  // namespace haloark::detail
