# Defines PETSc::petsc, if pkg-config knows a PETSc of real doubles that was built for our MPI.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(pc_petsc QUIET PETSc)
endif()

if(pc_petsc_FOUND)
  include(CheckCXXSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_QUIET ${PETSc_FIND_QUIETLY})
  set(CMAKE_REQUIRED_INCLUDES ${pc_petsc_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${pc_petsc_LINK_LIBRARIES} MPI::MPI_CXX)
  # petscsys.h refuses any mpi.h but the one that PETSc was built with.
  check_cxx_source_compiles([[
    #include <petscsys.h>
    #ifdef PETSC_HAVE_MPIUNI
    #error this PETSc has no MPI
    #endif
    double* scalars = static_cast<PetscScalar*>(nullptr);
    int main() { return PetscInitializeNoArguments(); }
  ]] PETSc_FITS_OUR_MPI)
  cmake_pop_check_state()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PETSc REQUIRED_VARS pc_petsc_LINK_LIBRARIES PETSc_FITS_OUR_MPI
                                  VERSION_VAR pc_petsc_VERSION)

if(PETSc_FOUND AND NOT TARGET PETSc::petsc)
  add_library(PETSc::petsc INTERFACE IMPORTED)
  target_include_directories(PETSc::petsc INTERFACE ${pc_petsc_INCLUDE_DIRS})
  target_link_libraries(PETSc::petsc INTERFACE ${pc_petsc_LINK_LIBRARIES} MPI::MPI_CXX)
endif()
