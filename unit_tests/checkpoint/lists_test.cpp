// Lists of records and Views refer to variables, so a loop must not make them from one.
#include "support/cells.hpp"
#include "support/files.hpp"

namespace {

using namespace support;
using haloark::value;

class Lists : public FileTest {
 protected:
  const haloark::Decomposition<1> grid =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {2 * ranks()}, haloark::periodic);
  std::vector<Array<int>> views{array_of<int>("a", {1, 2}), array_of<int>("b", {3, 4})};
};

TEST_F(Lists, OfRecordsThatALoopMadeFromOneVariableAreRefused) {
  std::vector<haloark::Record> fields;
  std::vector<haloark::Record> values;
  std::vector<haloark::Record> arrays;
  std::vector<haloark::NamedAttribute> attributes;
  for (int i = 0; i < 2; ++i) {
    const std::string name = i == 0 ? "a" : "b";
    const Array<int> view = views[i];
    const int count = i + 1;
    fields.push_back(haloark::field(name, grid, view));
    values.push_back(value(name, count));
    arrays.push_back(haloark::array(name, count, views[i]));
    attributes.push_back({name, view});
  }
  for (const auto& records : {fields, values, arrays}) {
    EXPECT_REFUSED(save(records), R"("a" and "b")", "as in a loop");
  }
  EXPECT_REFUSED(save(haloark::particles("p", 2, attributes)), "\"p\"", "as in a loop");
  save(haloark::field("a", grid, views[0]), haloark::field("b", grid, views[1]));
  EXPECT_REFUSED(load(fields), "as in a loop");
}

TEST_F(Lists, OfViewsThatALoopMadeFromOneVariableAreRefused) {
  auto x = array_of<double>("x", {0.25, 0.75});
  std::vector<haloark::Attribute> list{x};
  Array<int> view = views[0];
  for (const Array<int>& next : views) {
    view = next;
    list.emplace_back(view);
  }
  haloark::Migration migration(exec(), grid, {{0}, {1}});
  EXPECT_REFUSED(migration.run(2, list), "number 2 and 3", "as in a loop");
  EXPECT_REFUSED(Archive().serialize(list, 2), "as in a loop");
}

TEST_F(Lists, MayNameOneVariableTwice) {
  struct Pair {
    int first = 1;
    int second = 2;
  } pair;
  int count = 1;
  const haloark::Record kept = haloark::array("a", count, views[0]);
  count = 2;
  save(kept, haloark::array("b", count, views[1]), value("pair", pair), value("nx", pair.first),
       value("ny", pair.first));
  load(haloark::array("a", count, views[1]), value("ny", pair.second));
  EXPECT_EQ(views[1].values(), (std::vector{1, 2}));
  EXPECT_EQ(pair.second, 1);
}

TEST_F(Lists, ThatLoadTwoCountsIntoOneVariableAreRefused) {
  save(haloark::array("a", 1, views[1]), haloark::array("b", 2, views[0]));
  int count = 7;
  EXPECT_REFUSED(load(haloark::array("a", count, views[0]), haloark::array("b", count, views[1])),
                 "with one count");
  EXPECT_EQ(count, 7);
  EXPECT_EQ(views[0].values(), (std::vector{1, 2}));
}

}  // namespace
