// Saves and loads 256 MiB a rank: particles, or a field with ghosts.
#include "cases.hpp"
#include "file_workloads.hpp"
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

  haloark::Record record() override {
    return haloark::particles(
        "electrons", count_,
        {{"position", views_.x}, {"momentum", views_.p}, {"charge", views_.q}, {"id", views_.id}});
  }

 private:
  int count_ = file_bytes_a_rank / Particles::bytes_each;
  Particles views_;
};

class FieldPayload final : public RecordPayload {
 public:
  static constexpr int planes = 128;
  static constexpr int side = 512;
  static constexpr int cells = planes * side * side;

  explicit FieldPayload(MPI_Comm comm)
      : RecordPayload(comm),
        grid_(haloark::Decomposition<3>::uniform(comm, {2 * planes, side, side}, haloark::periodic,
                                                 {2, 1, 1})),
        view_("field", planes + 2, side + 2, side + 2) {}

  KOKKOS_INLINE_FUNCTION static double& cell(const Kokkos::View<double***>& view, int i) {
    return view(i / (side * side) + 1, i / side % side + 1, i % side + 1);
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
  Kokkos::View<double***> view_;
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
void add_checkpoint_cases(std::vector<Case>& cases, const Path& folder, const std::string& suffix) {
  const auto keepers = [](MPI_Comm comm) {
    return std::vector{positioned_keeper(comm, "floor"),
                       haloark_keeper<Data>(comm, haloark::Checkpoint{}),
                       mpi_io_keeper(comm, "mpi-io")};
  };
  cases.push_back({"ckpt_fsync" + suffix, 2,
                   [=](MPI_Comm comm) { return writing({comm, folder, ".hark"}, keepers(comm)); }});
  cases.push_back({"ckpt_load" + suffix, 2,
                   [=](MPI_Comm comm) { return reading({comm, folder, ".hark"}, keepers(comm)); }});
  cases.push_back({"ckpt_stall" + suffix, 2, [=](MPI_Comm comm) {
                     const auto saver = std::make_shared<haloark::BackgroundSaver>(comm);
                     Keeper keeper = haloark_keeper<Data>(comm, haloark::Checkpoint{});
                     keeper.write = [saver, record = static_cast<Data&>(*keeper.payload).record()](
                                        const Path& path) { saver->save(Exec(), path, record); };
                     return stalling({comm, folder, ".hark"}, keeper, [saver] { saver->wait(); });
                   }});
}

}  // namespace

void add_file_cases(std::vector<Case>& cases, const Options& options) {
  add_checkpoint_cases<ParticlePayload>(cases, options.folder, "");
  add_checkpoint_cases<FieldPayload>(cases, options.folder, "_field");
}

}  // namespace bench
