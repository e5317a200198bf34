"""Runs one file's tests for ctest. Having none is a failure, and skipping all is a skip."""

import sys
import unittest
from pathlib import Path

script = Path(sys.argv[1])
tests = unittest.defaultTestLoader.discover(str(script.parent), script.name)
count = tests.countTestCases()
result = unittest.TextTestRunner().run(tests)
for test, reason in result.skipped:
    print(f"skipped {test}: {reason}")
if count == 0 or not result.wasSuccessful():
    sys.exit(1)
skipped = [test for test, _ in result.skipped if not hasattr(test, "test_case")]  # not subtests
sys.exit(77 if result.testsRun == 0 or len(skipped) == count else 0)
