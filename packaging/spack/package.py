"""A Spack recipe. It has not been tried."""

from spack.package import CMakePackage, depends_on, variant, version


class Haloark(CMakePackage):
    """Halo exchange, particle migration and parallel checkpoints for Kokkos and MPI."""

    # haloark has no public address, so build from a checkout with `spack develop`.
    version("0.2.0")

    variant("shared", default=True, description="Build shared libraries")
    variant("programs", default=True, description="Build the command, mini-apps and benchmark")
    variant("hdf5", default=True, description="openPMD, OpenFPM and VTKHDF files")
    variant("adios2", default=False, description="openPMD and SPECFEM files in ADIOS")
    variant("blosc", default=False, description="Compressed checkpoints")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("kokkos@3.4.01:")
    depends_on("mpi@3:")
    depends_on("nlohmann-json@3.9:", type="build")
    depends_on("xxhash@0.8:", type="build")
    depends_on("cli11@2.1:", type="build", when="+programs")
    depends_on("hdf5@1.10.7: +mpi", when="+hdf5")
    depends_on("adios2@2.10: +mpi", when="+adios2")
    depends_on("c-blosc@1.16:", when="+blosc")

    def cmake_args(self) -> list[str]:
        return [
            self.define("HALOARK_BUILD_TESTS", False),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("HALOARK_BUILD_PROGRAMS", "programs"),
            self.define_from_variant("HALOARK_WITH_HDF5", "hdf5"),
            self.define_from_variant("HALOARK_WITH_ADIOS2", "adios2"),
            self.define_from_variant("HALOARK_WITH_BLOSC", "blosc"),
        ]
