#include <filesystem>
#include <string>

#include <haloark/haloark.hpp>

#include "../v0_1/host.hpp"

namespace v0_2 {

struct Bunch {
  std::string name;
  std::int64_t step = 0;
  v0_1::View<int*> id;

  template <class A>
  void serialize(A& archive, unsigned version) {
    archive(name, id);
    if (version >= 2) archive & step;
  }
};

}  // namespace v0_2

template <>
struct haloark::ObjectTraits<v0_2::Bunch> {
  static constexpr unsigned version = 2;
  static constexpr const char* name = "Beam";
};

namespace v0_2 {

TEST(Api, ObjectsAreWrittenBroadcastAndRead) {
  static_assert(haloark::max_object_depth >= 64);
  haloark::Archive<Kokkos::HostSpace> archive;
  if (v0_1::rank() == 1) archive.write(Bunch{"ions", 7, v0_1::view_of({4, 5})}, 0.5);
  archive.broadcast(MPI_COMM_WORLD, 1);
  archive.write(v0_1::Host(), 'c');
  archive.broadcast(v0_1::Host(), MPI_COMM_WORLD, 0);

  Bunch bunch;
  double time = 0;
  char letter = 0;
  archive.read(bunch, time);
  archive.read(v0_1::Host(), letter);
  EXPECT_EQ(std::tuple(bunch.name, bunch.step, time, letter), std::tuple("ions", 7, 0.5, 'c'));
  EXPECT_EQ(v0_1::all_of(bunch.id), (std::vector{4, 5}));
}

TEST(Api, ObjectsAreSavedAsValues) {
  haloark::save(v0_1::Host(), MPI_COMM_WORLD, "objects.hark",
                haloark::value("all", Bunch{"ions", 7, {}}),
                haloark::rank_value("own", Bunch{"", 0, v0_1::view_of({v0_1::rank()})}));
  Bunch all;
  Bunch own;
  haloark::load(v0_1::Host(), MPI_COMM_WORLD, "objects.hark", haloark::value("all", all),
                haloark::rank_value("own", own));
  EXPECT_EQ(all.step, 7);
  EXPECT_EQ(v0_1::all_of(own.id), std::vector{v0_1::rank()});
  if (v0_1::rank() == 0) std::filesystem::remove("objects.hark");
}

}  // namespace v0_2
