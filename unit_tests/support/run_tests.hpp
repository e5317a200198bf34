#pragma once

namespace support {

/// Starts the platform and runs the tests. Unless `speak`, only failures are printed.
int run_tests(int argc, char** argv, bool speak);

}  // namespace support
