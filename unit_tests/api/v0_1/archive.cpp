// Vectors, boxes, Archives and the IPPL adapter.
#include <array>
#include <complex>
#include <numeric>
#include <string>

#include <haloark/compat/ippl_archive.hpp>
#include <haloark/haloark.hpp>

#include "host.hpp"

struct Colour {
  std::array<float, 2> shares;
};

template <>
struct haloark::ElementTraits<Colour> {
  using scalar_type = float;
  static constexpr int components = 2;
};

namespace v0_1 {
namespace {

using Archive = haloark::Archive<Kokkos::HostSpace>;
using Pair = haloark::Vector<double, 2>;
using std::vector;

static_assert(std::is_same_v<Archive::memory_space, Kokkos::HostSpace>);
static_assert(std::is_base_of_v<std::runtime_error, haloark::Error>);
static_assert(haloark::ElementTraits<Pair>::components == 2);
static_assert(haloark::ElementTraits<std::array<int, 3>>::components == 3);
static_assert(haloark::ElementTraits<int[3]>::components == 3);
static_assert(haloark::ElementTraits<std::complex<float>>::components == 2);
static_assert(haloark::ElementTraits<Kokkos::complex<float>>::components == 2);
static_assert(haloark::ElementTraits<ippl::Vector<double, 3>>::components == 3);

TEST(Api, Version) {
#if HALOARK_VERSION < 100
  FAIL();
#endif
  EXPECT_EQ(HALOARK_VERSION_STRING, std::to_string(HALOARK_VERSION_MAJOR) + '.' +
                                        std::to_string(HALOARK_VERSION_MINOR) + '.' +
                                        std::to_string(HALOARK_VERSION_PATCH));
}

TEST(Api, Vector) {
  Pair a{1, 2};
  const Pair two = Pair::filled(2);
  static_assert(Pair::size() == 2 && std::is_same_v<Pair::value_type, double>);
  EXPECT_EQ((a + two - -a) * two / two, (Pair{4, 6}));
  EXPECT_EQ(2 * a * 3 / 2, (Pair{3, 6}));
  a += two;
  a -= Pair{1, 0};
  a *= two;
  a /= Pair{1, 2};
  a *= 3;
  a /= 2;
  a[1] = two[0];
  EXPECT_NE(a, two);
  EXPECT_EQ(a.values[0], 6);
  EXPECT_EQ(haloark::dot(a, two), 16);
  EXPECT_EQ(std::accumulate(a.begin(), a.end(), 0.0), 8);
  EXPECT_EQ(std::accumulate(two.begin(), two.end(), 0.0), 4);
}

TEST(Api, Box) {
  const haloark::Box<2> box{.lo = {1, 2}, .hi = {3, 5}};
  EXPECT_EQ(box.extent(1), 3);
  EXPECT_EQ(box.size(), 6);
  EXPECT_FALSE(box.empty());
  EXPECT_TRUE(box.contains(haloark::Index<2>{2, 4}));
  EXPECT_NE(box, haloark::Box<2>());
}

TEST(Api, Packing) {
  const Host exec;
  const auto source = view_of({0, 1, 2, 3});
  const auto last = view_of({3});
  const haloark::Indices indices = last;
  const haloark::Box<1> box{{2}, {3}};
  Archive archive;
  archive.serialize(source, 1);
  archive.serialize(source, 1, 1);
  archive.serialize(source, box);
  archive.serialize(source, indices, 1);
  archive.serialize(exec, source, 1);
  archive.serialize(exec, source, 1, 1);
  archive.serialize(exec, source, box);
  archive.serialize(haloark::Execution(exec), source, last, 1);
  EXPECT_EQ(archive.size(), 32U);

  auto target = view_of({9, 9, 9, 9});
  archive.deserialize(target, 1);
  archive.deserialize(target, 1, 1);
  archive.deserialize(target, box);
  archive.deserialize(target, indices, 1);
  EXPECT_EQ(all_of(target), all_of(source));
  EXPECT_EQ(archive.remaining(), 16U);
  target = view_of({9, 9, 9, 9});
  archive.deserialize(exec, target, 1);
  archive.deserialize(exec, target, 1, 1);
  archive.deserialize(exec, target, box);
  archive.deserialize(exec, target, last, 1);
  exec.fence();
  EXPECT_EQ(all_of(target), all_of(source));
  EXPECT_THROW(archive.deserialize(target, 1), haloark::Error);
}

TEST(Api, ListsAndCursors) {
  const auto ids = view_of({5, 6});
  const auto colours = view_of<Colour>({{1, 2}, {3, 4}});
  Archive archive;
  archive.reserve(8);
  archive.reserve(Host(), 64);
  EXPECT_GE(archive.capacity(), 64U);
  archive.serialize({ids, colours}, 2);

  Archive moved = std::move(archive);
  View<int*> grown;
  View<Colour*> painted;
  const vector<haloark::Attribute> list{grown, painted};
  moved.deserialize(haloark::Attributes(list), 2);
  EXPECT_EQ(painted(1).shares[1], 4);
  moved.rewind();
  moved.resize(8);
  moved.resize(Host(), 4);
  *moved.data() = std::byte{7};
  moved.deserialize(grown, 1);
  EXPECT_EQ(all_of(grown), (vector{7, 6}));
  EXPECT_EQ(*std::as_const(moved).data(), std::byte{7});
  moved.clear();
  EXPECT_EQ(moved.size(), 0U);
  EXPECT_EQ(haloark::Archive<>().size(), 0U);
}

TEST(Api, Messages) {
  const haloark::TransportOptions staged{
      .mode = haloark::Transport::staged, .max_message_bytes = 3, .warn_after_seconds = 600};
  Archive out;
  Archive in;
  out.serialize(view_of({rank()}), 1);
  const haloark::TransportChoice choice = out.transport(staged);
  EXPECT_EQ(choice.mode, haloark::Transport::staged);
  EXPECT_NE(choice.text().find(choice.reason), std::string::npos);
  EXPECT_NE(out.transport().mode, haloark::Transport::automatic);

  haloark::Pending<> sending;
  sending = out.start_send(MPI_COMM_WORLD, other());
  const haloark::Received received = in.receive(MPI_COMM_WORLD, MPI_ANY_SOURCE);
  sending.finish();
  EXPECT_EQ(std::tuple(received.source, received.tag, received.bytes), std::tuple(other(), 0, 4U));

  sending = out.start_send(Host(), MPI_COMM_WORLD, other(), 1, staged);
  EXPECT_EQ(in.receive(Host(), MPI_COMM_WORLD, other(), 1, staged).tag, 1);
  sending.finish();

  haloark::Pending<haloark::Received> receiving = in.start_receive(MPI_COMM_WORLD, other(), 2);
  out.send(MPI_COMM_WORLD, other(), 2, {haloark::Transport::direct});
  while (!receiving.test()) continue;
  receiving = in.start_receive(Host(), MPI_COMM_WORLD, other(), 3, staged);
  out.send(Host(), MPI_COMM_WORLD, other(), 3);
  EXPECT_EQ(receiving.finish().tag, 3);
  View<int*> sender;
  in.deserialize(sender, 1);
  EXPECT_EQ(sender(0), other());
}

TEST(Api, IpplArchive) {
  using Adapter = haloark::IpplArchive<Kokkos::HostSpace>;
  static_assert(std::is_same_v<Adapter::memory_space, Adapter::buffer_type::memory_space>);
  EXPECT_EQ(Adapter().getBufferSize(), 0U);
  Adapter archive(4);
  archive.reallocBuffer(8);
  archive.serialize(view_of({1, 2}), 2);
  archive.resizeBuffer(12);
  archive.serialize(view_of({7, 8}), view_of({1}), 1);
  EXPECT_EQ(std::pair(archive.getSize(), archive.getBufferSize()), std::pair(12UL, 12UL));
  Adapter::pointer_type bytes = archive.getBuffer();
  EXPECT_EQ(bytes[4], 2);

  View<int*> target;
  archive.resetWritePos();
  archive.deserialize(target, 3);
  archive.resetReadPos();
  archive.deserialize(target, 3, 1);
  EXPECT_EQ(all_of(target), (vector{1, 2, 8, 1}));
}

}  // namespace
}  // namespace v0_1
