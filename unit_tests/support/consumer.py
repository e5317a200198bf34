"""Builds and runs a user's project, outside the checkout."""

import re
import shutil

from harness import BUILD, CMAKE, ON_GPU, ROOT, Test


def setting(name, build=BUILD):
    found = re.search(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


class ConsumerTest(Test):
    def consume(self, *definitions, folder="consumer"):
        """Gives the build folder."""
        source = self.folder / "source"
        build = self.folder / folder
        shutil.copytree(ROOT / "unit_tests/project/consumer", source, dirs_exist_ok=True)
        environment = {"LDFLAGS": setting("CMAKE_EXE_LINKER_FLAGS"), "CCACHE_BASEDIR": self.folder}
        # A HIP or SYCL Kokkos needs the compiler that built it, in a user's project too.
        if toolchain := setting("CMAKE_TOOLCHAIN_FILE"):
            definitions += (f"--toolchain={toolchain}", f"-DKokkos_ROOT={setting('Kokkos_ROOT')}")
        self.succeed(CMAKE, "-S", source, "-B", build, "-GNinja", *definitions, **environment)
        self.succeed(CMAKE, "--build", build, **environment)
        if not ON_GPU:  # these tests run without a device too
            self.assertEqual(self.succeed(build / "consumer", ranks=2).stdout, "2 1\n" * 2)
        return build
