// AMReX as a contender for particles: Redistribute in its local mode, on a pure SoA container.
#include <AMReX_Particles.H>

#include <cmath>
#include <stdexcept>

#include "amrex_grid.hpp"
#include "peers.hpp"

namespace bench {

class AmrexWalk final : public PeerWalk {
 public:
  AmrexWalk(const Cubes& cubes, double step)
      : grid_(cubes),
        cells_moved_(static_cast<int>(std::ceil(step * Cubes::side))),
        container_(grid_.geometry, grid_.owners, grid_.boxes) {}

  void copy_from(const ParticleArrays& arrays, int count) override {
    container_.clearParticles();
    auto& tile = container_.DefineAndReturnParticleTile(0, grid_.first_own, 0);
    tile.resize(count);
    const auto data = tile.getParticleTileData();
    amrex::ParallelFor(count, [=] AMREX_GPU_DEVICE(int i) {
      for (int axis = 0; axis < 3; ++axis) {
        data.rdata(axis)[i] = arrays.x[3 * i + axis];
        data.rdata(3 + axis)[i] = arrays.p[3 * i + axis];
      }
      data.rdata(6)[i] = arrays.q[i];
      data.m_idcpu[i] = amrex::SetParticleIDandCPU(arrays.id[i] + 1, 0);  // its ids start at 1
    });
    container_.Redistribute();
    amrex::Gpu::streamSynchronize();
  }

  int copy_to(const ParticleArrays& arrays, int capacity) override {
    int first = 0;
    for (auto& entry : container_.GetParticles(0)) {
      const int count = entry.second.numParticles();
      if (first + count > capacity) throw std::runtime_error("amrex holds too many particles");
      const auto data = entry.second.getParticleTileData();
      amrex::ParallelFor(count, [=] AMREX_GPU_DEVICE(int i) {
        for (int axis = 0; axis < 3; ++axis) {
          arrays.x[3 * (first + i) + axis] = data.rdata(axis)[i];
          arrays.p[3 * (first + i) + axis] = data.rdata(3 + axis)[i];
        }
        arrays.q[first + i] = data.rdata(6)[i];
        arrays.id[first + i] = amrex::Long{data.id(i)} - 1;
      });
      first += count;
    }
    amrex::Gpu::streamSynchronize();
    return first;
  }

  void move_to(const double* x) override {
    for (auto& entry : container_.GetParticles(0)) {
      const int count = entry.second.numParticles();
      const auto data = entry.second.getParticleTileData();
      amrex::ParallelFor(count, [=] AMREX_GPU_DEVICE(int i) {
        for (int axis = 0; axis < 3; ++axis) data.rdata(axis)[i] = x[3 * i + axis];
      });
      x += 3 * count;
    }
    amrex::Gpu::streamSynchronize();
  }

  void migrate() override {
    container_.Redistribute(/*lev_min=*/0, /*lev_max=*/0, /*nGrow=*/0, /*local=*/cells_moved_);
    amrex::Gpu::streamSynchronize();
  }

 private:
  AmrexGrid grid_;
  int cells_moved_;
  /// Position, momentum and charge, beside the id: 64 bytes.
  amrex::ParticleContainerPureSoA<7, 0> container_;
};

std::unique_ptr<PeerWalk> amrex_walk(const Cubes& cubes, double step) {
  return std::make_unique<AmrexWalk>(cubes, step);
}

}  // namespace bench
