"""What must not compile fails with one error, in our own words."""

import unittest

from harness import BUILD, CMAKE, Test, run


class Compile(Test):
    def test_an_unsupported_element_gives_one_error(self):
        result = run(CMAKE, "--build", BUILD, "--target", "unsupported_element")
        errors = [line for line in (result.stdout + result.stderr).splitlines() if "error:" in line]
        self.assertEqual(len(errors), 1, errors)
        self.assertIn("haloark: an element must be trivially copyable", errors[0])


if __name__ == "__main__":
    unittest.main()
