// SPECFEM's kernels into and out of Views. The samples are read from Python.
#include "haloark/formats/specfem.hpp"

#include "haloark/checkpoint/reader.hpp"
#include "support/formats.hpp"

namespace {

using namespace support;
using haloark::Portion;
using haloark::Specfem;
using FormatSpecfem = FileTest;

TEST_F(FormatSpecfem, OneWritersBlockLoadsOrAllOfThem) {
  NEEDS_ADIOS2();
  const auto block_of = [](int writer) {  // that of rank 0 is empty
    return counting<float>(30 * writer, static_cast<float>(particles_before(writer)));
  };
  for (const Path& file : {folder / "kernels.bp", folder / "kernels.bp4"}) {
    haloark::save(exec(), MPI_COMM_WORLD, file, Specfem{},
                  haloark::array("kappa_kl", 30 * rank(), array_of("kappa", block_of(rank()))));
    const haloark::Reader kernels(MPI_COMM_WORLD, file, Specfem{});
    EXPECT_EQ(kernels.writers(), ranks());
    const auto loaded = [&](const Portion& portion) {
      Array<float> kappa("kappa", {0});
      std::size_t count = 0;
      kernels.load(exec(), haloark::array("kappa_kl", count, kappa, portion));
      return kappa.first(count);
    };
    EXPECT_EQ(loaded({}), block_of(rank()));
    EXPECT_EQ(loaded(Portion::of_writer(next_rank())), block_of(next_rank()));
    EXPECT_EQ(loaded(Portion::all()), counting<float>(particles_before(ranks())));
  }
}

TEST_F(FormatSpecfem, WithoutAdios2ItSaysWhatToInstall) {
  if (HALOARK_HAS_ADIOS2) GTEST_SKIP() << "needs a build without ADIOS2";
  EXPECT_REFUSED(save(Specfem{}, haloark::array("kappa_kl", 1, array_of<float>("kappa", {1}))),
                 "install", "ADIOS2");
  EXPECT_EQ(folder.names(), Names{});
}

}  // namespace
