#include "support/run_tests.hpp"

#include <fnmatch.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

#include "support/platform.hpp"

namespace support {
namespace {

const Platform* running_platform = nullptr;

class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "On another rank: " << result << '\n';
  }
};

bool selects_a_test(const std::string& region) {
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  for (int i = 0; i < all.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *all.GetTestSuite(i);
    for (int k = 0; k < suite.total_test_count(); ++k) {
      const testing::TestInfo& test = *suite.GetTestInfo(k);
      const std::string name = std::string(suite.name()) + "." + test.name();
      if (test.should_run() && fnmatch(region.c_str(), name.c_str(), 0) == 0) return true;
    }
  }
  return false;
}

/// GoogleTest passes when a filter selects nothing, as it does after a rename.
bool each_pattern_selects_a_test() {
  const std::string filter = testing::GTEST_FLAG(filter);
  const std::string wanted = filter.substr(0, filter.find('-'));
  std::istringstream patterns(wanted.empty() ? "*" : wanted);
  for (std::string region; std::getline(patterns, region, ':');) {
    if (selects_a_test(region)) continue;
    std::cerr << "--gtest_filter=" << filter << " selects no test by " << region << '\n';
    return false;
  }
  return true;
}

}  // namespace

const Platform& platform() { return *running_platform; }

int run_tests(int argc, char** argv, bool speak) {
  setenv("RC_PARAMS", "seed=1", /*overwrite=*/0);
  testing::InitGoogleTest(&argc, argv);
  if (!speak) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter);
  }
  const std::unique_ptr<Platform> started = start_platform(argc, argv);
  running_platform = started.get();
  const int status = RUN_ALL_TESTS();
  return each_pattern_selects_a_test() ? status : EXIT_FAILURE;
}

}  // namespace support
