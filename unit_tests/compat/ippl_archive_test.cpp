// The IPPL drop-in, reached as IPPL reaches it: its bytes, its cursors and its refusals.
#include <Communicate/Archive.h>

#include <limits>
#include <type_traits>

#include "support/checks.hpp"
#include "support/kokkos_platform.hpp"
#include "support/platform.hpp"

namespace ippl_archive_test {

using Bytes = std::vector<std::byte>;
using Kokkos::View;
using Space = Kokkos::DefaultExecutionSpace::memory_space;
using Archive = ippl::detail::Archive<Space>;
using Hash = ippl::detail::hash_type<Space>;
using Triple = ippl::Vector<double, 3>;

static_assert(!std::is_trivially_copyable_v<Triple>);
static_assert(std::is_same_v<Archive::buffer_type, View<char*, Space>>);
static_assert(std::is_same_v<Archive::memory_space, Space>);
static_assert(std::is_same_v<Archive::pointer_type, char*>);
static_assert(std::is_same_v<ippl::detail::Archive<>::memory_space, Space>);
static_assert(std::is_convertible_v<ippl::detail::size_type, Archive>);
static_assert(!std::is_copy_constructible_v<Archive> && !std::is_copy_assignable_v<Archive>);

template <class... Scalars>
Bytes bytes(const Scalars&... scalars) {
  Bytes all;
  const auto append = [&](std::span<const std::byte> next) {
    for (const std::byte one : next) all.push_back(one);
  };
  (append(std::as_bytes(std::span(&scalars, 1))), ...);
  return all;
}

/// It is left unfinished where the platform can, and on an instance that the Archive does not know.
void write(void* to, const Bytes& contents) {
  Kokkos::fence();
  support::platform().write(static_cast<std::byte*>(to), contents);
}

template <class T>
View<T*> view_of(const Bytes& contents) {
  View<T*> view("source", contents.size() / sizeof(T));
  write(view.data(), contents);
  return view;
}

template <class T>
Bytes contents(const View<T*>& view) {
  return support::read(reinterpret_cast<const std::byte*>(view.data()), view.size() * sizeof(T));
}

Bytes first_bytes(Archive& archive, std::size_t count) {
  return support::read(reinterpret_cast<const std::byte*>(archive.getBuffer()), count);
}

Bytes message(Archive& archive) { return first_bytes(archive, archive.getSize()); }

/// Fills the buffer as MPI does, without telling the Archive.
void deliver(Archive& archive, const Bytes& contents) {
  write(archive.getBuffer(), contents);
  support::fence();
}

TEST(IpplArchive, BlocksFollowEachOtherWithoutPadding) {
  Archive archive(100);
  archive.serialize(view_of<float>(bytes(1.F, 2.F, 3.F, 4.F)), 3);
  archive.serialize(view_of<Triple>(bytes(5., 6., 7., 8., 9., 10., 11., 12., 13.)), 2);
  archive.serialize(view_of<char>(bytes('a')), 1);
  archive.serialize(view_of<Kokkos::complex<double>>(bytes(14., 15.)), 1);
  EXPECT_EQ(message(archive), bytes(1.F, 2.F, 3.F, 5., 6., 7., 8., 9., 10., 'a', 14., 15.));
  EXPECT_EQ(archive.getBufferSize(), 100U);
}

TEST(IpplArchive, GathersWhatTheFirstHashEntriesName) {
  const Hash hash = view_of<int>(bytes(2, 0, 2, 99));
  Archive archive(100);
  archive.serialize(view_of<char>(bytes('a', 'b', 'c')), hash, 3);
  archive.serialize(view_of<Triple>(bytes(0., 1., 2., 3., 4., 5., 6., 7., 8.)), hash, 2);
  // IPPL cuts one rank's entries out of a longer hash.
  archive.serialize(view_of<int>(bytes(10, 11, 12)), Kokkos::subview(hash, std::pair(1, 3)), 2);
  EXPECT_EQ(message(archive), bytes('c', 'a', 'c', 6., 7., 8., 0., 1., 2., 10, 12));
}

TEST(IpplArchive, ReadsMisalignedBlocksThatMpiDelivered) {
  const Bytes arrived = bytes(1.F, 2.F, 3.F, 4., 5., 6., 'a', 7.);
  Archive archive(arrived.size());
  deliver(archive, arrived);
  View<float*> floats("floats", 4);
  View<Triple*> triples;
  View<char*> chars;
  View<double*> doubles("doubles", 3);
  archive.deserialize(floats, 3);
  archive.deserialize(triples, 1);
  archive.deserialize(chars, 1);
  archive.deserialize(doubles, 1, 1);
  EXPECT_EQ(contents(floats), bytes(1.F, 2.F, 3.F, 0.F));
  EXPECT_EQ(contents(triples), bytes(4., 5., 6.));
  EXPECT_EQ(contents(chars), bytes('a'));
  EXPECT_EQ(contents(doubles), bytes(0., 7., 0.));
  EXPECT_EQ(archive.getSize(), 0U);
}

template <class T>
void expect_round_trip_at_every_alignment() {
  const Bytes elements = support::noise(37 * sizeof(T), sizeof(T));
  for (std::size_t lead = 0; lead < 17; ++lead) {
    Bytes expected = support::noise(lead, 0);
    auto before = view_of<char>(expected);
    for (const std::byte one : elements) expected.push_back(one);
    Archive archive(expected.size());
    archive.serialize(before, lead);
    archive.serialize(view_of<T>(elements), 37);
    EXPECT_EQ(message(archive), expected) << lead;

    View<T*> target;
    archive.deserialize(before, lead);
    archive.deserialize(target, 37);
    EXPECT_EQ(contents(target), elements) << lead;
  }
}

TEST(IpplArchive, ABlockMayStartAtAnyByte) {
  expect_round_trip_at_every_alignment<double>();
  expect_round_trip_at_every_alignment<Triple>();
  expect_round_trip_at_every_alignment<ippl::Vector<float, 1>>();
  expect_round_trip_at_every_alignment<ippl::Vector<ippl::Vector<float, 3>, 2>>();
}

TEST(IpplArchive, AShortViewGrowsAndKeepsWhatPrecedesTheOffset) {
  Archive archive(8);
  deliver(archive, bytes(3, 4));
  auto target = view_of<int>(bytes(1, 2));
  archive.deserialize(target, 2, 2);
  EXPECT_EQ(contents(target), bytes(1, 2, 3, 4));
  EXPECT_EQ(target.label(), "source");
}

TEST(IpplArchive, StridedViewsGiveDenseBlocks) {
  const auto all = view_of<int>(bytes(1, 2, 3, 4, 5, 6));
  const Kokkos::LayoutStride every_other(3, 2);
  const View<int*, Kokkos::LayoutStride> odd(all.data(), every_other);
  View<int*, Kokkos::LayoutStride> even(all.data() + 1, every_other);
  Archive archive(12);
  archive.serialize(odd, 3);
  EXPECT_EQ(message(archive), bytes(1, 3, 5));
  archive.deserialize(even, 3);
  EXPECT_EQ(contents(all), bytes(1, 1, 3, 3, 5, 5));
}

TEST(IpplArchive, NothingFitsInNoBytes) {
  Archive archive;
  View<Triple*> empty;
  archive.serialize(empty, 0);
  archive.serialize(empty, Hash(), 0);
  archive.deserialize(empty, 0);
  archive.deserialize(empty, 0, 0);
  EXPECT_EQ(archive.getSize(), 0U);
  EXPECT_EQ(archive.getBufferSize(), 0U);
  EXPECT_EQ(empty.size(), 0U);
}

TEST(IpplArchive, AResetMovesOneCursorAndNoByte) {
  Archive archive(8);
  const char* const start = archive.getBuffer();
  View<int*> target;
  archive.serialize(view_of<int>(bytes(1, 2)), 2);
  archive.deserialize(target, 1);

  archive.resetWritePos();
  EXPECT_EQ(archive.getSize(), 0U);
  EXPECT_EQ(first_bytes(archive, 8), bytes(1, 2));
  archive.deserialize(target, 1);
  EXPECT_EQ(contents(target), bytes(2));

  archive.serialize(view_of<int>(bytes(3)), 1);
  archive.resetReadPos();
  archive.deserialize(target, 2);
  EXPECT_EQ(contents(target), bytes(3, 2));
  EXPECT_EQ(archive.getSize(), 4U);
  EXPECT_EQ(archive.getBuffer(), start);
}

TEST(IpplArchive, ResizingKeepsEveryByteAndBothCursors) {
  Archive archive(12);
  View<int*> target;
  deliver(archive, bytes(1, 2, 3));
  archive.serialize(view_of<int>(bytes(4)), 1);
  archive.deserialize(target, 1);
  archive.resizeBuffer(13);
  archive.resizeBuffer(4);
  EXPECT_EQ(archive.getBufferSize(), 13U);
  EXPECT_EQ(message(archive), bytes(4));
  archive.deserialize(target, 2);
  EXPECT_EQ(contents(target), bytes(2, 3));
}

TEST(IpplArchive, ReallocatingKeepsTheCursorsEvenBeyondTheEnd) {
  Archive archive(8);
  auto view = view_of<int>(bytes(1, 2));
  archive.serialize(view, 2);
  archive.deserialize(view, 2);
  archive.reallocBuffer(4);
  EXPECT_EQ(archive.getBufferSize(), 4U);
  EXPECT_EQ(archive.getSize(), 8U);
  EXPECT_REFUSED(archive.serialize(view, 1), "holds 8 of its 4 bytes");
  EXPECT_REFUSED(archive.deserialize(view, 1), "has 0 left");
  archive.resetWritePos();
  archive.serialize(view, 1);
  EXPECT_EQ(message(archive), bytes(1));
}

TEST(IpplArchive, RefusesToPassTheEndOfTheBufferOrOfAView) {
  Archive archive(15);
  const char* const start = archive.getBuffer();
  auto view = view_of<int>(bytes(1, 2));
  const Hash hash = view_of<int>(bytes(1, 2));
  EXPECT_REFUSED(archive.serialize(view, 3), "View \"source\", which has 2");
  EXPECT_REFUSED(archive.serialize(view, hash, 2), "index 2");
  EXPECT_REFUSED(archive.serialize(view, hash, 3), "index list");
  archive.serialize(view, 2);
  EXPECT_REFUSED(archive.serialize(view, 2), "holds 8 of its 15 bytes", "does not grow");
  EXPECT_REFUSED(archive.serialize(view, hash, 2), "does not grow");
  EXPECT_REFUSED(archive.serialize(view, std::numeric_limits<std::size_t>::max()), "does not grow");
  EXPECT_REFUSED(archive.deserialize(view, 4), "take 16 bytes", "has 15 left");

  EXPECT_EQ(message(archive), bytes(1, 2));
  EXPECT_EQ(archive.getBufferSize(), 15U);
  EXPECT_EQ(archive.getBuffer(), start);
  archive.deserialize(view, 1, 1);
  EXPECT_EQ(contents(view), bytes(1, 1));
}

TEST(IpplArchive, ATransferIsOneLaunchAfterAGlobalFence) {
  Archive archive(48);
  auto view = view_of<Triple>(support::noise(48, 1));
  const support::Costs costs = support::platform().measure([&] {
    archive.serialize(view, 2);
    archive.deserialize(view, 2);
  });
  EXPECT_EQ(costs.launches, 2);
  EXPECT_EQ(costs.allocations, 0);
  if (KOKKOS_VERSION >= 40000) {  // earlier ones do not report every fence
    EXPECT_GE(costs.global_fences, 2);
  }
}

}  // namespace ippl_archive_test
