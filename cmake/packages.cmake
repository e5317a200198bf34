# `cpack -G TGZ` and `cpack -G DEB`, in the build folder.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The haloark project")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES "/build/" "/\\.git/")

# A .deb is for a build on Debian's own Kokkos, MPI and HDF5.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libtrilinos-kokkos-dev, libopenmpi-dev")
if(HALOARK_WITH_BLOSC)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libblosc-dev")
endif()
if(TARGET haloark_hdf5)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libhdf5-openmpi-dev")
endif()

include(CPack)
