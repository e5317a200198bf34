#include <cstring>

#include "fuzz/host_object.hpp"
#include "haloark/checkpoint/background_saver.hpp"
#include "haloark/checkpoint/reader.hpp"
#include "support/files.hpp"
#include "support/whole_view.hpp"

namespace saved_objects_test {

using namespace support;
using haloark::rank_value;
using haloark::value;

struct Padded {
  char flag;
  double number;
};

struct Bunch {
  std::string name;
  Padded padded{};
  WholeView<std::int64_t> id;

  template <class A>
  void serialize(A& archive) {
    archive(name, padded, id);
  }
};

/// Trivially copyable, so that it may have been saved as plain bytes.
struct Settings {
  int steps = 0;
  int scratch = 0;

  template <class A>
  void serialize(A& archive) {
    archive(steps);
  }
};

Bunch bunch_of(int writer) {
  return {"electrons", {'f', 0.5}, {"id", counting<std::int64_t>(100 * writer, writer)}};
}

class SavedObjects : public FileTest {};

TEST_F(SavedObjects, LoadOnAnyRank) {
  save(value("all", HostObject::sample()), rank_value("own", bunch_of(rank())));
  HostObject all;
  Bunch own = bunch_of(3);
  load(value("all", all), rank_value("own", own, next_rank()));
  EXPECT_TRUE(all == HostObject::sample());
  EXPECT_EQ(own.id.values(), bunch_of(next_rank()).id.values());
}

TEST_F(SavedObjects, AreArchiveRecords) {
  Archive written;
  written.write(exec(), bunch_of(2));
  save(value("object", bunch_of(1)), haloark::rank_archive("archive", written));
  EXPECT_EQ(haloark::Reader(MPI_COMM_WORLD, path).record("object").kind,
            haloark::RecordKind::archive);

  Archive archive;
  Bunch bunch;
  load(haloark::archive("object", archive), rank_value("archive", bunch));
  EXPECT_EQ(bunch.id.values(), bunch_of(2).id.values());
  archive.read(exec(), bunch);
  EXPECT_EQ(bunch.id.values(), bunch_of(1).id.values());
}

TEST_F(SavedObjects, MustBeTheSameOnAllRanksButForPadding) {
  Bunch bunch = bunch_of(1);
  std::memset(&bunch.padded, rank(), sizeof bunch.padded);
  bunch.padded.flag = 'f';
  bunch.padded.number = 0.5;
  save(value("bunch", bunch));
  NEEDS_RANKS(2);
  bunch.id = {"id", counting<std::int64_t>(100, rank())};
  EXPECT_REFUSED(save(value("bunch", bunch)), "disagree about \"bunch\"", "rank_value");
}

TEST_F(SavedObjects, OfAnotherTypeAreRefusedBeforeAnythingChanges) {
  Archive two;
  two.write(exec(), std::set{1}, 2);
  save(value("bunch", bunch_of(1)), value("step", 5), haloark::archive("two", two),
       haloark::array("a", 1, array_of<int>("a", {7})));
  auto view = array_of<int>("view", {1});
  int count = 0;
  std::set<int> set{9};
  EXPECT_REFUSED(load(haloark::array("a", count, view), value("bunch", set)), "\"bunch\"",
                 "set<int32>", "Bunch");
  EXPECT_REFUSED(load(value("step", set)), "a value of int32", "not an object");
  EXPECT_REFUSED(load(value("two", set)), "more than one object");
  EXPECT_EQ(view.values(), std::vector{1});
  EXPECT_EQ(set, std::set{9});
}

TEST_F(SavedObjects, ThatAreTriviallyCopyableLoadFromPlainBytesToo) {
  struct Bytes {
    int steps, scratch;
  };
  save(value("object", Settings{3, 4}), value("plain", Bytes{5, 6}));
  Settings object;
  Settings plain;
  load(value("object", object), value("plain", plain));
  EXPECT_EQ(std::pair(object.steps, object.scratch), std::pair(3, 0));
  EXPECT_EQ(std::pair(plain.steps, plain.scratch), std::pair(5, 6));
}

TEST_F(SavedObjects, ThatShareAViewComeApart) {
  save(value("a", WholeView<int>("a", {1})), value("b", WholeView<int>("b", {2})));
  WholeView<int> a("shared", {0});
  WholeView<int> b = a;
  load(value("a", a), value("b", b));
  EXPECT_EQ(a.values(), std::vector{1});
  EXPECT_EQ(b.values(), std::vector{2});
}

struct ThrowingOnOneRank {
  template <class A>
  void serialize(A& /*archive*/) {
    if (is_last_rank()) throw 3;
  }
};

TEST_F(SavedObjects, ThatThrowAnythingOnOneRankAreAnErrorOnAll) {
  EXPECT_REFUSED(save(rank_value("odd", ThrowingOnOneRank())), "\"odd\"", "no std::exception");
}

TEST_F(SavedObjects, MayChangeOnceABackgroundSaveHasReturned) {
  Bunch bunch = bunch_of(2);
  haloark::BackgroundSaver saver(MPI_COMM_WORLD);
  saver.save(exec(), path, value("bunch", bunch));
  bunch = bunch_of(1);
  saver.finish();
  load(value("bunch", bunch));
  EXPECT_EQ(bunch.id.values(), bunch_of(2).id.values());
}

}  // namespace saved_objects_test
