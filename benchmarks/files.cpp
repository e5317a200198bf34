// Saves and loads 256 MiB a rank: particles, or a field with ghosts.
#include "cases.hpp"
#include "file_workloads.hpp"
#include "haloark/formats.hpp"
#include "particles.hpp"

namespace bench {

class RecordPayload : public Payload {
 public:
  void fill() override { number_from(first_); }
  void spoil() override { number_from(first_ + 1); }

  virtual void number_from(std::int64_t first) const = 0;
  virtual haloark::Record record() = 0;

 protected:
  explicit RecordPayload(MPI_Comm comm) : first_(std::int64_t{rank_in(comm)} << 32) {}
  std::int64_t first() const { return first_; }

 private:
  std::int64_t first_;
};

class ParticlePayload final : public RecordPayload {
 public:
  explicit ParticlePayload(MPI_Comm comm) : RecordPayload(comm), views_(count_) {}

  void number_from(std::int64_t first) const override {
    const Particles views = views_;
    Kokkos::parallel_for(
        "bench::number", count_, KOKKOS_LAMBDA(int i) { views.set(i, first + i); });
    Kokkos::fence();
  }

  bool is_filled() const override {
    const Particles views = views_;
    const std::int64_t start = first();
    int wrong = 0;
    Kokkos::parallel_reduce(
        "bench::check", count_,
        KOKKOS_LAMBDA(int i, int& sum) { sum += views.holds(i, start + i) ? 0 : 1; }, wrong);
    return wrong == 0;
  }

  /// With the names that OpenFPM's files give back.
  haloark::Record record() override {
    return haloark::particles("electrons", count_,
                              {{"position", views_.x},
                               {"property0", views_.p},
                               {"property1", views_.q},
                               {"property2", views_.id}});
  }

 private:
  int count_ = file_bytes_a_rank / Particles::bytes_each;
  Particles views_;
};

/// The ranks cut the slowest axis.
template <class Layout>
class FieldPayload final : public RecordPayload {
 public:
  using View = Kokkos::View<double***, Layout>;
  static constexpr bool is_left = std::is_same_v<Layout, Kokkos::LayoutLeft>;
  static constexpr int planes = 128;
  static constexpr int side = 512;
  static constexpr int cells = planes * side * side;

  explicit FieldPayload(MPI_Comm comm)
      : RecordPayload(comm),
        grid_(haloark::Decomposition<3>::uniform(comm, along_axes(2 * planes, side),
                                                 haloark::periodic, along_axes(2, 1))),
        view_("field", is_left ? side + 2 : planes + 2, side + 2, is_left ? planes + 2 : side + 2) {
  }

  static haloark::Index<3> along_axes(int slowest, int others) {
    return {is_left ? others : slowest, others, is_left ? slowest : others};
  }

  KOKKOS_INLINE_FUNCTION static double& cell(const View& view, int i) {
    const int slowest = i / (side * side) + 1;
    const int fastest = i % side + 1;
    return view(is_left ? fastest : slowest, i / side % side + 1, is_left ? slowest : fastest);
  }

  void number_from(std::int64_t first) const override {
    const auto view = view_;
    Kokkos::parallel_for(
        "bench::number", int{cells},
        KOKKOS_LAMBDA(int i) { cell(view, i) = fraction(first + i, 0); });
    Kokkos::fence();
  }

  bool is_filled() const override {
    const auto view = view_;
    const std::int64_t start = first();
    int wrong = 0;
    Kokkos::parallel_reduce(
        "bench::check", int{cells},
        KOKKOS_LAMBDA(int i, int& sum) { sum += cell(view, i) == fraction(start + i, 0) ? 0 : 1; },
        wrong);
    return wrong == 0;
  }

  haloark::Record record() override { return haloark::field("density", grid_, view_); }

 private:
  haloark::Decomposition<3> grid_;
  View view_;
};

namespace {

using Path = std::filesystem::path;

template <class Data, class Format>
Keeper haloark_keeper(MPI_Comm comm, const Format& format) {
  const auto payload = std::make_shared<Data>(comm);
  const haloark::Record record = payload->record();
  return {"haloark", payload,
          [=](const Path& path) { haloark::save(Exec(), comm, path, format, record); },
          [=](const Path& path) { haloark::load(Exec(), comm, path, format, record); }};
}

template <class Data>
std::unique_ptr<Workload> background_saves(const Setup& setup, const Path& folder) {
  const Site site{setup.comm, folder, ".hark"};
  std::vector<Keeper> keepers;
  if (setup.wants("floor")) keepers.push_back(memcpy_keeper(setup.comm, "floor"));
  if (!setup.wants("haloark")) return writing(site, keepers);

  const auto saver = std::make_shared<haloark::BackgroundSaver>(setup.comm);
  Keeper& keeper = keepers.emplace_back(haloark_keeper<Data>(setup.comm, haloark::Checkpoint{}));
  keeper.write = [saver, record = static_cast<Data&>(*keeper.payload).record()](const Path& path) {
    saver->save(Exec(), path, record);
  };
  return stalling(site, keepers, [saver] { saver->finish(); });
}

template <class Data>
void add_checkpoint_cases(std::vector<Case>& cases, const Path& folder, const std::string& suffix) {
  const auto keepers = [](const Setup& setup) {
    std::vector<Keeper> chosen;
    if (setup.wants("floor")) chosen.push_back(positioned_keeper(setup.comm, "floor"));
    if (setup.wants("haloark"))
      chosen.push_back(haloark_keeper<Data>(setup.comm, haloark::Checkpoint{}));
    if (setup.wants("mpi-io")) chosen.push_back(mpi_io_keeper(setup.comm, "mpi-io"));
    return chosen;
  };
  cases.push_back({"ckpt_fsync" + suffix, 2, [=](const Setup& setup) {
                     return writing({setup.comm, folder, ".hark"}, keepers(setup));
                   }});
  cases.push_back({"ckpt_load" + suffix, 2, [=](const Setup& setup) {
                     return reading({setup.comm, folder, ".hark"}, keepers(setup));
                   }});
  cases.push_back({"ckpt_stall" + suffix, 2,
                   [=](const Setup& setup) { return background_saves<Data>(setup, folder); }});
}

/// NAME_write and NAME_read, beside the library's own calls on ready host arrays.
template <class Floor, class Ours>
void add_format_cases(std::vector<Case>& cases, const std::string& name, const Path& folder,
                      const std::string& extension, Floor* floor, const Ours& ours) {
  const auto keepers = [=](const Setup& setup) {
    std::vector<Keeper> chosen;
    if (setup.wants("floor")) chosen.push_back(floor(setup.comm, "floor"));
    if (setup.wants("haloark")) chosen.push_back(ours(setup.comm));
    return chosen;
  };
  cases.push_back({name + "_write", 2, [=](const Setup& setup) {
                     return writing({setup.comm, folder, extension}, keepers(setup));
                   }});
  cases.push_back({name + "_read", 2, [=](const Setup& setup) {
                     return reading({setup.comm, folder, extension}, keepers(setup));
                   }});
}

template <class Data, class Format>
auto keeper_for(const Format& format) {
  return [=](MPI_Comm comm) { return haloark_keeper<Data>(comm, format); };
}

void add_format_cases(std::vector<Case>& cases, const Path& folder) {
  add_format_cases(cases, "raw", folder, ".bin", mpi_io_keeper,
                   keeper_for<FieldPayload<Kokkos::LayoutLeft>>(haloark::Raw{}));
#ifdef HALOARK_BENCH_HDF5
  add_format_cases(cases, "hdf5_particles", folder, ".h5", hdf5_keeper,
                   keeper_for<ParticlePayload>(haloark::OpenPmd{}));
  add_format_cases(cases, "hdf5_field", folder, ".h5", hdf5_keeper,
                   keeper_for<FieldPayload<Kokkos::LayoutRight>>(haloark::OpenPmd{}));
  add_format_cases(cases, "openfpm", folder, ".h5", hdf5_keeper,
                   keeper_for<ParticlePayload>(
                       haloark::OpenFpm{"float64x3", {"float64x3", "float64", "int64"}}));
#endif
#ifdef HALOARK_BENCH_ADIOS2
  add_format_cases(cases, "bp_particles", folder, ".bp", adios_keeper,
                   keeper_for<ParticlePayload>(haloark::OpenPmd{}));
  add_format_cases(cases, "bp_field", folder, ".bp", adios_keeper,
                   keeper_for<FieldPayload<Kokkos::LayoutRight>>(haloark::OpenPmd{}));
#endif
}

}  // namespace

void add_file_cases(std::vector<Case>& cases, const Options& options) {
  add_checkpoint_cases<ParticlePayload>(cases, options.folder, "");
  add_checkpoint_cases<FieldPayload<Kokkos::LayoutRight>>(cases, options.folder, "_field");
  add_format_cases(cases, options.folder);
}

}  // namespace bench
