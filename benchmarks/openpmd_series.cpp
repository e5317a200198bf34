// Loading one small iteration from a short and a long openPMD series.
#include <Kokkos_Core.hpp>

#include <haloark/formats.hpp>

#include "cases.hpp"
#include "scratch_folder.hpp"

namespace bench {
namespace {

class OneIteration final : public Workload {
 public:
  OneIteration(MPI_Comm comm, const std::filesystem::path& parent, const std::string& name,
               int iterations)
      : comm_(comm), folder_({comm, parent, ""}), chosen_(iterations / 2) {
    const std::filesystem::path path = folder_.path() / name;
    for (int iteration = 0; iteration < iterations; ++iteration) {
      Kokkos::deep_copy(x_, iteration);
      haloark::save(Host(), comm_, path, haloark::OpenPmd{.iteration = iteration, .append = true},
                    record());
    }
    contenders = {{"haloark", [this, path] {
                     haloark::load(Host(), comm_, path, haloark::OpenPmd{.iteration = chosen_},
                                   record());
                   }}};
  }

  void reset() override { Kokkos::deep_copy(x_, -1); }
  bool is_right() override { return count_ == 8 && x_(7) == chosen_; }

 private:
  using Host = Kokkos::DefaultHostExecutionSpace;

  haloark::Record record() { return haloark::particles("e", count_, {{"position", x_}}); }

  MPI_Comm comm_;
  Scratch folder_;
  int chosen_;
  int count_ = 8;
  Kokkos::View<double*, Kokkos::HostSpace> x_{"x", 8};
};

}  // namespace

void add_series_cases(std::vector<Case>& cases, const Options& options) {
  for (const auto& [kind, file] :
       {std::pair("files_", "data_%06T.h5"), std::pair("groups_", "data.h5")}) {
    for (const int iterations : {10, 1000}) {
      cases.push_back({std::string("series_") + kind + std::to_string(iterations), 2,
                       [iterations, folder = options.folder, name = file](const Setup& setup) {
                         return std::make_unique<OneIteration>(setup.comm, folder, name,
                                                               iterations);
                       }});
    }
  }
}

}  // namespace bench
