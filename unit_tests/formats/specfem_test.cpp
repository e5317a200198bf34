// SPECFEM's kernels into and out of Views. The samples are read from Python.
#include "haloark/formats/specfem.hpp"

#include "haloark/checkpoint/reader.hpp"
#include "haloark/formats/detail/container.hpp"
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

TEST_F(FormatSpecfem, AFileTellsEachWritersElementsInTheCrustAndMantle) {
  NEEDS_ADIOS2();
  const auto values = array_of("values", counting<float>(125 * (ranks() + 1)));
  haloark::save(exec(), MPI_COMM_WORLD, folder / "kernels.bp", Specfem{},
                haloark::array("rho_kl_outer_core", 125, values),
                haloark::array("rho_kl_crust_mantle", 125 * (rank() + 2), values));
  const auto file = haloark::detail::open_adios(folder / "kernels.bp");
  for (const char* name : {"/NSPEC", "/reg1/nspec"}) {
    ASSERT_EQ(file->tree()[name].type, haloark::detail::element_type<std::int32_t>());
    std::vector<std::int32_t> counts(ranks());
    file->read(name, 0, {{0}, {ranks()}}, std::as_writable_bytes(std::span(counts)).data());
    EXPECT_EQ(counts, counting<std::int32_t>(ranks(), 2));
  }
}

TEST_F(FormatSpecfem, AnArrayWhoseBlocksOverlapIsPassedOver) {
  NEEDS_ADIOS2();
  namespace detail = haloark::detail;
  const std::vector<float> values = counting<float>(4);
  {
    const detail::Communicator comm(MPI_COMM_WORLD);
    detail::Tree tree;
    for (const char* name : {"/kappa_kl/array", "/moment_der/array"})
      tree[name] = {.shape = detail::Shape{4}, .type = detail::element_type<float>()};
    const auto output = detail::create_adios(comm, folder / "kernels.bp", tree, "");
    output->write_list("/kappa_kl/array", values);
    output->write("/moment_der/array", rank() == 0 ? 2 : 0, [&](std::size_t block) {
      return std::pair(detail::Slab{{static_cast<std::int64_t>(block)}, {3}},
                       std::as_bytes(std::span(values)).data());
    });
    output->commit();
  }
  const haloark::Reader kernels(MPI_COMM_WORLD, folder / "kernels.bp", Specfem{});
  Array<float> loaded("loaded", {0});
  std::size_t count = 0;
  kernels.load(exec(), haloark::array("kappa_kl", count, loaded, Portion::all()));
  EXPECT_EQ(loaded.first(count), values);
  EXPECT_REFUSED(kernels.load(exec(), haloark::array("moment_der", count, loaded)), "moment_der",
                 "cannot be read");
}

TEST_F(FormatSpecfem, WithoutAdios2ItSaysWhatToInstall) {
  if (HALOARK_HAS_ADIOS2) GTEST_SKIP() << "needs a build without ADIOS2";
  EXPECT_REFUSED(save(Specfem{}, haloark::array("kappa_kl", 1, array_of<float>("kappa", {1}))),
                 "install", "ADIOS2");
  EXPECT_EQ(folder.names(), Names{});
}

}  // namespace
