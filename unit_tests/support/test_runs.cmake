# How tests are built and run. A test's name starts with its label.

if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  set(on_gpu "${CMAKE_CURRENT_LIST_DIR}/on_gpu" $<TARGET_FILE:device_probe>)
endif()

set(has_hdf5 $<TARGET_EXISTS:haloark::hdf5>)
set(has_adios2 $<TARGET_EXISTS:haloark::adios2>)
set(has_blosc $<BOOL:${HALOARK_WITH_BLOSC}>)

set(test_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  # More ranks than cores, in Open MPI 4 and 5, and a waiting rank lets the others run.
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=10
  OMPI_MCA_odls_base_sigkill_timeout=0
  GTEST_BRIEF=1 OMP_NUM_THREADS=2 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive
  KOKKOS_MAP_DEVICE_ID_BY=mpi_rank KOKKOS_DISABLE_WARNINGS=1
  # MPI libraries never free some of their memory. The local tests do look for leaks.
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1)

if(NOT on_gpu)
  # Each launch would spend a fifth of a second looking for networks. A GPU may need the MPI's own choice.
  list(APPEND test_environment OMPI_MCA_pml=ob1)
endif()

# A SYCL compiler's own OpenCL runtime must be named, since MPI's hwloc loads the system's first.
# Compiled kernels are kept, which saves each process several seconds.
set(device_environment "")
if(Kokkos_DEVICES MATCHES "SYCL")
  list(APPEND device_environment SYCL_CACHE_PERSISTENT=1 "SYCL_CACHE_DIR=${PROJECT_BINARY_DIR}/sycl-cache")
  get_filename_component(opencl_vendors "${CMAKE_CXX_COMPILER}/../../etc/OpenCL/vendors" ABSOLUTE)
  if(EXISTS "${opencl_vendors}")
    list(APPEND device_environment "OCL_ICD_VENDORS=${opencl_vendors}")
  endif()
endif()
list(APPEND test_environment ${device_environment})

# env.sh puts a build's programs and its MPI on PATH, as a bundle's does.
cmake_path(GET MPIEXEC_EXECUTABLE PARENT_PATH mpi_programs)
list(TRANSFORM device_environment REPLACE "(.+)" "export '\\1'\n" OUTPUT_VARIABLE exports)
file(WRITE "${PROJECT_BINARY_DIR}/env.sh" ${exports}
     "export PATH='${PROJECT_BINARY_DIR}/bin:${PROJECT_BINARY_DIR}/unit_tests:${PROJECT_BINARY_DIR}/tutorials:"
     "${mpi_programs}:'\"$PATH\"\n")

function(test_settings target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE . "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PRIVATE GTest::gtest rapidcheck MPI::MPI_CXX ${CMAKE_DL_LIBS})
  haloark_warnings(${target})
endfunction()

function(test_objects name)
  add_library(${name} OBJECT ${ARGN})
  test_settings(${name})
endfunction()

# test_program(NAME [SOURCES...] LINK TARGETS...)
function(test_program name)
  cmake_parse_arguments(arg "" "" LINK ${ARGN})
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS} $<TARGET_OBJECTS:support_objects>)
  test_settings(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON)  # so that dlsym finds the shim
endfunction()

# register_test(NAME CORES LABEL ENVIRONMENT COMMAND...). What starts Kokkos needs a GPU in a GPU build.
function(register_test name cores label environment)
  string(REGEX MATCH "^[a-z]+" group ${name})
  set(labels ${group} ${label})
  set(guard "")
  if(on_gpu AND name MATCHES "^kokkos|^programs|^python.(reading|xarray|install)")
    set(guard ${on_gpu})
    if(NOT label)
      list(APPEND labels gpu)
    endif()
  endif()
  # Two launches of Open MPI race if they share a folder: one removes it while the other makes it.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/mpi/${name}")
  file(MAKE_DIRECTORY "${folder}")
  list(APPEND environment "OMPI_MCA_orte_tmpdir_base=${folder}" "PRTE_MCA_prte_tmpdir_base=${folder}")
  add_test(NAME ${name} COMMAND ${guard} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" PROCESSORS ${cores} TIMEOUT 600
                       SKIP_RETURN_CODE 77 ENVIRONMENT "${test_environment};${environment}")
endfunction()

# test_run(NAME PROGRAM [ARGUMENTS...] [RANKS N...] [MODE WORDS] [LABEL L] [ENVIRONMENT A=B...])
function(test_run name program)
  cmake_parse_arguments(arg "" "MODE;LABEL" "RANKS;ENVIRONMENT" ${ARGN})
  set(environment HALOARK_TEST_MODE=${arg_MODE} ${arg_ENVIRONMENT})
  set(command $<TARGET_FILE:${program}> ${arg_UNPARSED_ARGUMENTS})
  if(NOT arg_RANKS)
    register_test(${name} 1 "${arg_LABEL}" "${environment};ASAN_OPTIONS=detect_leaks=1" ${command})
  endif()
  foreach(ranks IN LISTS arg_RANKS)
    register_test(${name}.${ranks} ${ranks} "${arg_LABEL}" "${environment}" "${MPIEXEC_EXECUTABLE}"
                  ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} ${command})
  endforeach()
endfunction()

# script_test(NAME SCRIPT [LABEL]): a Python unittest file. support/harness.py reads these variables.
function(script_test name script)
  set(environment
    "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${PROJECT_SOURCE_DIR}/python" PYTHONDONTWRITEBYTECODE=1
    "HALOARK_BUILD=${PROJECT_BINARY_DIR}" "HALOARK_CMAKE=${CMAKE_COMMAND}"
    HALOARK_HAS_HDF5=${has_hdf5} HALOARK_HAS_ADIOS2=${has_adios2} HALOARK_HAS_BLOSC=${has_blosc}
    "HALOARK_MPIEXEC=${MPIEXEC_EXECUTABLE}" "HALOARK_DEVICES=$<JOIN:${Kokkos_DEVICES},+>")
  register_test(${name} 2 "${ARGN}" "${environment}" "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/support/run_script.py"
                "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
endfunction()
