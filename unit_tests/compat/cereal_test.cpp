// Types that were written for cereal, with its own headers.
#include <cereal/cereal.hpp>
#include <cereal/types/base_class.hpp>
#include <string>

#include "support/checks.hpp"
#include "support/platform.hpp"

namespace cereal_test {

struct Named {
  std::string name;

  template <class A>
  void serialize(A& archive) {
    archive(CEREAL_NVP(name));
  }
};

class Counter : public Named {
 public:
  explicit Counter(int count) : count_(count) {}
  int count() const { return count_; }

 private:
  friend class cereal::access;

  template <class A>
  void serialize(A& archive, std::uint32_t version) {
    archive(cereal::base_class<Named>(this));
    if (version == 2) archive(cereal::make_nvp("count", count_));
  }

  int count_;
};

}  // namespace cereal_test

CEREAL_CLASS_VERSION(cereal_test::Counter, 2)  // NOLINT: cereal's own code

namespace cereal_test {

TEST(Cereal, TypesKeepTheirBaseClassesPrivateMembersAndVersions) {
  Counter counter(3);
  counter.name = "steps";
  Counter copy(0);
  support::Archive archive;
  archive.write(support::exec(), counter);
  archive.read(support::exec(), copy);
  EXPECT_EQ(copy.name, "steps");
  EXPECT_EQ(copy.count(), 3);
}

}  // namespace cereal_test
