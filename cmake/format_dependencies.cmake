# Finds what haloark::formats links to, where it is present. The installed package runs this file too.

if(HALOARK_WITH_HDF5)
  enable_language(C) # FindHDF5 needs it
  set(HDF5_PREFER_PARALLEL ON)
  find_package(HDF5 1.10.7 QUIET COMPONENTS C)
  if(HDF5_FOUND AND HDF5_IS_PARALLEL)
    set(haloark_hdf5_library HDF5::HDF5)
  endif()
endif()

if(HALOARK_WITH_ADIOS2)
  enable_language(C) # so does ADIOS2's search for MPI
  find_package(ADIOS2 QUIET CONFIG COMPONENTS CXX MPI)
  if(ADIOS2_FOUND AND ADIOS2_VERSION VERSION_GREATER_EQUAL 2.10)
    foreach(haloark_candidate IN ITEMS adios2::cxx11_mpi adios2::cxx_mpi)
      if(TARGET ${haloark_candidate})
        set(haloark_adios2_library ${haloark_candidate})
      endif()
    endforeach()
  endif()
endif()
