#include "support/property.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace support {

std::int64_t draw(std::int64_t lo, std::int64_t hi) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(lo, hi + 1));
}

void check_property(int trials, const std::function<bool()>& holds) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess = trials;
  rc::detail::TestListenerAdapter silent;
  const auto result = rc::detail::checkTestable([&] { return holds(); }, rc::detail::TestMetadata(),
                                                parameters, silent);
  if (result.is<rc::detail::SuccessResult>()) return;
  std::ostringstream report;
  printResultMessage(result, report);
  ADD_FAILURE() << report.str();
}

}  // namespace support
