#include "support/run_tests.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "support/platform.hpp"

namespace support {
namespace {

const Platform* running_platform = nullptr;

class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "On another rank: " << result << '\n';
  }
};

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
  return RUN_ALL_TESTS();
}

}  // namespace support
