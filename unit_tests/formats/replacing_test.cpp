// What every writer does about the files that are already there.
#include <sys/stat.h>
#include <unistd.h>

#include "haloark/io/detail/temporary_name.hpp"
#include "support/file_shim.hpp"
#include "support/writers.hpp"

namespace {

using namespace support;
namespace fs = std::filesystem;
using FormatReplacing = WriterTest;

INSTANTIATE_TEST_SUITE_P(, FormatReplacing, testing::ValuesIn(every_writer()));

TEST_P(FormatReplacing, ALinkStaysAndWhatItLeadsToIsReplaced) {
  const Path target = folder / ("far/target" + GetParam().extension);
  if (rank() == 0) {
    fs::create_directory(folder / "far");
    fs::create_symlink("far/hop", path);
    fs::create_symlink(target.filename(), folder / "far/hop");
  }
  for (const int first : {1, 2}) {  // at first the links lead to nothing
    save(path, first);
    EXPECT_TRUE(fs::is_symlink(path) && fs::is_symlink(folder / "far/hop"));
    EXPECT_TRUE(holds(target, first));
  }
}

TEST_P(FormatReplacing, ALoopOfLinksIsRefused) {
  if (rank() == 0) fs::create_symlink(name, path);
  EXPECT_REFUSED(save(path, 1), name, "symbolic links");
}

TEST_P(FormatReplacing, TheModeAndGroupAreKept) {
  save(path, 1);
  std::vector<gid_t> groups(getgroups(0, nullptr));
  groups.resize(getgroups(static_cast<int>(groups.size()), groups.data()));
  groups.insert(groups.begin(), getegid());
  const gid_t group = geteuid() == 0 ? 4321 : groups.back();
  const Path file = GetParam().is_adios() ? path / "md.idx" : path;
  EXPECT_EQ(chown(file.c_str(), getuid(), group), 0);
  EXPECT_EQ(chmod(file.c_str(), 0640), 0);

  save(path, 2);
  struct stat status{};
  EXPECT_EQ(stat((GetParam().is_adios() ? path / "data.0" : path).c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777U, 0640);
  EXPECT_EQ(status.st_gid, group);
  EXPECT_TRUE(holds(path, 2));
}

TEST_P(FormatReplacing, AReadOnlyFileIsRefused) {
  save(path, 1);
  EXPECT_EQ(chmod(path.c_str(), 0555), 0);
  EXPECT_REFUSED(save(path, 2), name, "read-only", "make it writable");
  EXPECT_TRUE(holds(path, 1));
  EXPECT_EQ(folder.names(), Names{name});
  EXPECT_EQ(chmod(path.c_str(), 0755), 0);
}

TEST_P(FormatReplacing, WhatKilledSavesHaveLeftGoesOnceTheNewFileIsDurable) {
  const Names strangers{name + ".partial-mine", "other.partial-0123abcd"};
  for (const std::string& stranger : strangers) replace(folder / stranger, "mine");
  for (const char* left : {"0123abcd", "0123abcd.lock", "11111111", "22222222.lock"})
    replace(folder / (name + ".partial-" + left), "");
  if (rank() == 0) fs::create_directories(folder / (name + ".partial-33333333/file.bp"));
  const Names before = folder.names();
  {
    const FileFaults injection([&](FileCall call, const std::string& file, std::size_t /*bytes*/) {
      return Fate{call == FileCall::sync && file == fs::canonical(folder / "") ? EIO : 0};
    });
    EXPECT_REFUSED(save(path, 1), "Input/output error");
  }
  EXPECT_EQ(folder.names(), before);
  save(path, 2);
  EXPECT_EQ(folder.names(), (Names{name, strangers[0], strangers[1]}));
}

TEST_P(FormatReplacing, ThePartialFileOfASaveUnderWayStays) {
  const std::string old = name + ".partial-0123abcd";
  for (const int cause : {0, ENOLCK}) {
    replace(folder / old, "");
    if (rank() == 0)
      fs::last_write_time(folder / old, fs::file_time_type::clock::now() - std::chrono::hours(2));
    const FileFaults locks([&](FileCall call, const std::string& file, std::size_t /*bytes*/) {
      const bool is_ours = file.find(".partial-") != std::string::npos && file.ends_with(".lock");
      return Fate{call == FileCall::lock && is_ours ? cause : 0};
    });
    {
      const haloark::detail::TemporaryName busy(path);
      std::ofstream(busy.path()) << "half";
      save(path, 1);
      EXPECT_EQ(text_of(busy.path()), "half");
    }
    EXPECT_EQ(folder.names(), Names{name});
  }
}

}  // namespace
