// Every writer on the file systems and MPIs of clusters, which shims play.
#include <atomic>
#include <map>
#include <set>

#include "support/cluster_shim.hpp"
#include "support/file_shim.hpp"
#include "support/writers.hpp"

namespace {

using namespace support;
using FormatOnCluster = WriterTest;

INSTANTIATE_TEST_SUITE_P(, FormatOnCluster, testing::ValuesIn(every_writer()));

/// Collective. Whether a write is widened in a page that another rank writes to.
bool widens_over_another(const std::vector<PlayedNfs::Write>& writes) {
  constexpr std::int64_t page_bytes = 4096;
  std::vector<std::int64_t> own;
  for (const auto& [offset, bytes, is_exact] : writes) {
    for (auto page = offset / page_bytes; page * page_bytes < offset + bytes; ++page)
      own.insert(own.end(), {page, rank(), is_exact ? 0 : 1});
  }
  const std::vector<std::int64_t> all = gather_all(own);
  EXPECT_FALSE(all.empty());
  std::map<std::int64_t, std::set<std::int64_t>> writers;
  std::set<std::int64_t> widened;
  for (std::size_t i = 0; i < all.size(); i += 3) {
    writers[all[i]].insert(all[i + 1]);
    if (all[i + 2] == 1) widened.insert(all[i]);
  }
  return std::ranges::any_of(widened, [&](std::int64_t page) { return writers[page].size() > 1; });
}

TEST_P(FormatOnCluster, OnNfsNoWriteIsWidenedOverAnotherRanksBytes) {
  if (GetParam().is_adios()) GTEST_SKIP() << "ADIOS gives each writer a file of its own";
  for (const int cause : {0, ENOLCK}) {
    const FileFaults locks([&](FileCall call, const std::string& file, std::size_t /*bytes*/) {
      return Fate{call == FileCall::lock && file.find(".lock") == std::string::npos ? cause : 0};
    });
    PlayedNfs nfs;
    save(path, cause);
    EXPECT_FALSE(widens_over_another(nfs.writes));
    EXPECT_TRUE(holds(path, cause));
  }
}

TEST_P(FormatOnCluster, OnNfsAFailedWriteIsAnErrorOnAll) {
  if (GetParam().extension != ".bin") GTEST_SKIP() << "HDF5 does not recover from a failed write";
  PlayedNfs nfs;
  const FileFaults full([](FileCall call, const std::string& /*file*/, std::size_t /*bytes*/) {
    return Fate{call == FileCall::write ? EDQUOT : 0};
  });
  EXPECT_REFUSED(save(path, 1), name, "quota");
  EXPECT_EQ(folder.names(), Names{});
}

TEST_P(FormatOnCluster, AFailingDiskIsNotCalledDamage) {
  if (GetParam().extension != ".h5") GTEST_SKIP() << "it is HDF5's reads that are to fail";
  save(path, 1);
  // The first read finds the signature.
  const FileFaults disk([](FileCall call, const std::string& /*file*/, std::size_t bytes) {
    return Fate{call == FileCall::read && bytes > 64 ? EIO : 0};
  });
  EXPECT_REFUSED(holds(path, 1), "cannot read", "Input/output error");
}

TEST_P(FormatOnCluster, OnLustreAStripedFileIsCreatedWithBothSpellingsOfTheHints) {
  if (GetParam().is_adios()) GTEST_SKIP() << "ADIOS takes no hints";
  cluster_shim() = {.has_lustre = true};
  EXPECT_NO_THROW(save(path, 1, {{"striping_factor", "4"}, {"stripe_size", "65536"}}));
  const haloark::Hints both{{"striping_factor", "4"},
                            {"stripe_width", "4"},
                            {"striping_unit", "65536"},
                            {"stripe_size", "65536"}};
  EXPECT_EQ(std::exchange(cluster_shim(), {}).creation_hints,
            rank() == 0 ? both : haloark::Hints{});
  EXPECT_TRUE(holds(path, 1));
}

TEST_P(FormatOnCluster, EachNodeSyncsWhatItHasWritten) {
  const std::string own =
      GetParam().is_adios() ? "/data." + std::to_string(rank()) : name + ".partial-";
  std::atomic<bool> is_synced = false;
  const FileFaults watcher([&](FileCall call, const std::string& file, std::size_t /*bytes*/) {
    if (call == FileCall::sync && file.find(own) != std::string::npos) is_synced = true;
    return Fate{};
  });
  cluster_shim().has_a_node_a_rank = true;
  EXPECT_NO_THROW(save(path, 1));
  cluster_shim() = {};
  EXPECT_TRUE(is_synced);
  EXPECT_TRUE(holds(path, 1));
}

TEST_P(FormatOnCluster, ALongFolderOrNameIsNoHindrance) {
  const Path deep = folder / std::string(240, 'd');
  if (rank() == 0) std::filesystem::create_directory(deep);
  MPI_Barrier(MPI_COMM_WORLD);
  const Path before = std::filesystem::current_path();
  std::filesystem::current_path(deep);
  EXPECT_NO_THROW(save(name, 1, {{"striping_factor", "1"}}));
  std::filesystem::current_path(before);
  EXPECT_TRUE(holds(deep / name, 1));

  const Path longest = deep / (std::string(255 - name.size(), 'n') + name);
  save(longest, 2);
  if (rank() == 0) std::filesystem::rename(longest, path);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_TRUE(holds(path, 2));
}

}  // namespace
