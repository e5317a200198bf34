"""What must not compile fails with one error, in our own words."""

import unittest

from harness import BUILD, CMAKE, Test, run


class Compile(Test):
    def only_error_of(self, target):
        result = run(CMAKE, "--build", BUILD, "--target", target)
        errors = [line for line in (result.stdout + result.stderr).splitlines() if "error:" in line]
        self.assertEqual(len(errors), 1, errors)
        return errors[0]

    def test_an_unsupported_element_gives_one_error(self):
        error = self.only_error_of("unsupported_element")
        self.assertIn("haloark: an element must be trivially copyable", error)

    def test_an_object_that_cannot_travel_gives_one_error_with_the_remedy(self):
        for target in ("unsupported_pointer", "unsupported_pointer_member"):
            self.assertIn(
                "cannot travel, nor a plain struct that holds one: write the value",
                self.only_error_of(target),
            )
        self.assertIn("void serialize(A& archive)", self.only_error_of("unsupported_no_serialize"))
        self.assertIn("inherits its serialize", self.only_error_of("unsupported_inherited"))

    def test_a_tiled_view_gives_one_error(self):
        error = self.only_error_of("unsupported_layout")
        if "this Kokkos has no tiles" in error:
            self.skipTest("LayoutTiled ended with Kokkos 4.3")
        self.assertIn("haloark: a View must be LayoutLeft, LayoutRight or LayoutStride", error)


if __name__ == "__main__":
    unittest.main()
