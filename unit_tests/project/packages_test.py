"""A user's project builds from CPack's packages and through FetchContent, on Debian's Kokkos."""

import json
import shutil
import unittest
from pathlib import Path

from consumer import ConsumerTest, setting
from harness import BUILD, CMAKE, ROOT

UNWANTED = ("GTest", "CLI11", "HDF5", "ADIOS2", "rapidcheck", "Python3")


class Packages(ConsumerTest):
    def package(self, generator, pattern):
        cpack = Path(CMAKE).with_name("cpack")
        config = BUILD / "CPackConfig.cmake"
        self.succeed(cpack, "--config", config, "-G", generator, "-B", self.folder)
        (package,) = self.folder.glob(pattern)
        return package

    def test_an_archive(self):
        archive = self.package("TGZ", "haloark-*.tar.gz")
        shutil.unpack_archive(archive, self.folder)
        self.consume(f"-DCMAKE_PREFIX_PATH={str(archive).removesuffix('.tar.gz')}")

    def test_the_tutorials_build_by_themselves(self):
        self.succeed(CMAKE, "--install", BUILD, "--prefix", self.folder / "prefix")
        build = self.folder / "tutorials"
        prefix = f"-Dhaloark_ROOT={self.folder}/prefix"
        self.succeed(CMAKE, "-S", ROOT / "tutorials", "-B", build, "-GNinja", prefix)
        self.succeed(CMAKE, "--build", build, "--target", "02_heat")
        self.succeed(build / "02_heat", ranks=2)

    def test_a_deb(self):
        package = self.package("DEB", "haloark_*.deb")
        needed = self.succeed("dpkg-deb", "--field", package, "Depends").stdout
        self.assertIn("libtrilinos-kokkos-dev", needed)
        self.assertIn("libstdc++6", needed)
        self.succeed("dpkg-deb", "--extract", package, self.folder / "root")
        self.consume(f"-DCMAKE_PREFIX_PATH={self.folder}/root/usr")

    def test_fetch_content_static_and_shared(self):
        repository = self.folder / "repository"
        shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns("build", ".git"))
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
        for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
            self.succeed(*git, *command)

        flags = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in UNWANTED]
        flags += [f"-DHALOARK_URL={repository.as_uri()}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        build = self.consume(*flags)
        self.assertTrue((build / "_deps/haloark-build/src/libhaloark.a").exists())
        self.assertEqual(setting("CMAKE_BUILD_TYPE", build), "")
        self.assertIn(setting("MPI_CXX_SKIP_MPICXX", build), ("OFF", "FALSE"))
        for entry in json.loads((build / "compile_commands.json").read_text()):
            if entry["file"].endswith("source/main.cpp"):
                self.assertNotRegex(entry["command"], r" -(W|O|f|DNDEBUG)")
            else:
                self.assertRegex(entry["file"], r"haloark-src/src/haloark/(?!formats)")

        self.consume(*flags, "-DBUILD_SHARED_LIBS=ON", "-DHALOARK_INSTALL=ON")
        self.succeed(CMAKE, "--install", build, "--prefix", self.folder / "first")
        shutil.rmtree(build)
        prefix = (self.folder / "first").rename(self.folder / "moved")
        user = self.consume(f"-DCMAKE_PREFIX_PATH={prefix}", folder="user")
        self.assertIn(f"{prefix}/lib/libhaloark.so", self.succeed("ldd", user / "consumer").stdout)


if __name__ == "__main__":
    unittest.main()
