find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
include(support/test_runs.cmake)

# Tests that reach the device only through support/platform.hpp. They are compiled once, without
# Kokkos, and linked to each platform.
test_objects(support_objects
  support/array.cpp
  support/block_field.cpp
  support/cluster_shim.cpp
  support/drawn_grid.cpp
  support/drawn_walls.cpp
  support/file_log.cpp
  support/file_shim.cpp
  support/guarded_memory.cpp
  support/joined_grids.cpp
  support/mpi_shim.cpp
  support/mpi_t_shim.cpp
  support/platform.cpp
  support/property.cpp
  support/ranks.cpp
  support/run_tests.cpp
  support/swarm.cpp)
test_objects(local_objects
  support/local_main.cpp
  core/overlap_test.cpp
  core/vector_test.cpp
  plan/bisection_test.cpp
  plan/bins_test.cpp
  plan/partition_test.cpp
  plan/backfill_test.cpp
  plan/pattern_test.cpp
  archive/cursor_test.cpp
  archive/device_copy_test.cpp
  archive/objects_test.cpp
  archive/packing_test.cpp
  archive/refusal_test.cpp
  particles/lists_test.cpp
  checkpoint/format_test.cpp
  fuzz/checkpoint_input.cpp)
find_package(cereal QUIET)
if(cereal_FOUND)
  target_sources(local_objects PRIVATE compat/cereal_test.cpp)
  target_link_libraries(local_objects PRIVATE cereal::cereal)
endif()
test_objects(mpi_objects
  support/mpi_main.cpp
  support/power_cut.cpp
  archive/messages_test.cpp
  comm/backend_test.cpp
  comm/broadcast_test.cpp
  comm/gpu_support_test.cpp
  comm/hazards_test.cpp
  comm/large_test.cpp
  comm/shared_segment_test.cpp
  comm/transport_test.cpp
  comm/waiting_test.cpp
  grid/connections_test.cpp
  grid/decomposition_test.cpp
  grid/field_test.cpp
  grid/ghost_widths_test.cpp
  grid/halo_cost_test.cpp
  grid/halo_property_test.cpp
  grid/halo_test.cpp
  grid/index_halo_test.cpp
  grid/joined_property_test.cpp
  grid/levels_test.cpp
  grid/redistribution_test.cpp
  grid/shared_elements_test.cpp
  grid/shared_nodes_test.cpp
  grid/shift_test.cpp
  grid/sync_test.cpp
  particles/balance_test.cpp
  particles/boundary_test.cpp
  particles/bus_cost_test.cpp
  particles/cells_test.cpp
  particles/domain_test.cpp
  particles/gaps_test.cpp
  particles/ghost_particles_test.cpp
  particles/migration_cost_test.cpp
  particles/migration_test.cpp
  particles/owners_test.cpp
  particles/rank_migration_test.cpp
  particles/reach_test.cpp
  particles/roles_test.cpp
  particles/slices_test.cpp
  particles/sort_test.cpp
  particles/species_test.cpp
  checkpoint/background_test.cpp
  checkpoint/checkpoint_test.cpp
  checkpoint/compression_test.cpp
  checkpoint/driven_test.cpp
  checkpoint/failure_test.cpp
  checkpoint/large_test.cpp
  checkpoint/lists_test.cpp
  checkpoint/objects_test.cpp
  checkpoint/parts_test.cpp
  checkpoint/power_cut_test.cpp
  checkpoint/recovery_test.cpp
  checkpoint/restart_test.cpp
  checkpoint/series_test.cpp
  checkpoint/values_test.cpp
  formats/cluster_test.cpp
  model/solver_test.cpp
  formats/openfpm_test.cpp
  formats/openpmd_test.cpp
  formats/raw_test.cpp
  formats/replacing_test.cpp
  formats/specfem_test.cpp
  formats/viewers_test.cpp)
target_compile_definitions(mpi_objects PRIVATE HALOARK_HAS_HDF5=${has_hdf5} HALOARK_HAS_ADIOS2=${has_adios2})
target_compile_definitions(mpi_objects PRIVATE HALOARK_DEFAULT_SAMPLES="${PROJECT_SOURCE_DIR}/../shared/data")
foreach(objects IN ITEMS local_objects mpi_objects)
  target_compile_options(${objects} PRIVATE -O1)  # builds twice as fast
  target_compile_definitions(${objects} PRIVATE HALOARK_HAS_BLOSC=${has_blosc})
endforeach()

test_objects(simulated_platform support/simulated_platform.cpp)
# x86 forgives a misaligned word, and a GPU does not.
target_compile_options(simulated_platform PRIVATE -fsanitize=alignment -fsanitize-undefined-trap-on-error)
test_program(local_simulated support/harness_test.cpp LINK local_objects simulated_platform haloark_objects)
test_program(mpi_simulated device/host_and_device_test.cpp device/runtime_test.cpp support/simulated_host.cpp
             LINK mpi_objects simulated_platform haloark_objects haloark_format_objects)

test_objects(kokkos_platform support/kokkos_platform.cpp)
target_link_libraries(kokkos_platform PRIVATE haloark::haloark)
test_program(local_kokkos kokkos/archive_views_test.cpp kokkos/object_views_test.cpp
             LINK local_objects kokkos_platform haloark::haloark)
test_program(mpi_kokkos kokkos/particle_kernels_test.cpp kokkos/solver_views_test.cpp
             LINK mpi_objects kokkos_platform haloark::formats)

add_executable(device_probe support/device_probe.cpp)
target_link_libraries(device_probe PRIVATE haloark::haloark)
haloark_warnings(device_probe)

add_executable(outlive_finalize kokkos/outlive_finalize.cpp)
target_link_libraries(outlive_finalize PRIVATE haloark::haloark)
haloark_warnings(outlive_finalize)

add_executable(threads archive/threads.cpp)
target_link_libraries(threads PRIVATE haloark::haloark Threads::Threads)
haloark_warnings(threads)

set(usual "--gtest_filter=-Endurance.*:Large.*:Driven.*:Format*:Replay*")
set(formats "--gtest_filter=Format*")
set(endurance "--gtest_filter=Endurance.*")
# Shared memory delivers too promptly to show ordering faults. These are Open MPI's and MPICH's ways.
set(over_tcp OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
             MPIR_CVAR_NOLOCAL=1 FI_PROVIDER=tcp FI_TCP_IFACE=lo)

test_run(simulated.local local_simulated)
test_run(simulated.local.eager local_simulated MODE eager)
test_run(simulated.host-only mpi_simulated ${usual} RANKS 1 2 3 4)
test_run(simulated.gpu-aware mpi_simulated ${usual} RANKS 1 2 3 5 MODE gpu-aware)
test_run(simulated.eager mpi_simulated ${usual} RANKS 2 MODE eager,gpu-aware)
test_run(simulated.tcp mpi_simulated ${usual} RANKS 3 ENVIRONMENT ${over_tcp})
test_run(simulated.endurance mpi_simulated ${endurance} RANKS 2)
test_run(simulated.formats mpi_simulated ${formats} RANKS 1 3)
test_run(simulated.power-cut mpi_simulated --gtest_filter=Replay* RANKS 1 2)
test_run(simulated.directory mpi_simulated --gtest_filter=Parts.ARankOpens* RANKS 64)

test_run(kokkos.formats mpi_kokkos ${formats} RANKS 2 4)
test_run(kokkos.formats.romio mpi_kokkos --gtest_filter=FormatRaw.* RANKS 4 ENVIRONMENT OMPI_MCA_io=^ompio)
test_run(kokkos.local local_kokkos)
test_run(kokkos.threads threads RANKS 1)
test_run(kokkos.endurance mpi_kokkos ${endurance} RANKS 2)
if(on_gpu)
  # scripts/gpu-check runs the same, since a bundle has no ctest.
  foreach(transport IN ITEMS staged direct)
    set(variable HALOARK_TRANSPORT=${transport})
    test_run(kokkos.${transport} mpi_kokkos ${usual} RANKS 1 2 4 ENVIRONMENT ${variable})
    test_run(kokkos.${transport}.stream mpi_kokkos ${usual} RANKS 1 2 4 MODE stream ENVIRONMENT ${variable})
  endforeach()
  test_run(kokkos.tcp mpi_kokkos ${usual} RANKS 2 ENVIRONMENT ${over_tcp})
  test_run(kokkos.local.stream local_kokkos MODE stream)
else()
  test_run(kokkos.staged mpi_kokkos ${usual} RANKS 2 4 ENVIRONMENT HALOARK_TRANSPORT=staged)
  test_run(kokkos.mpi mpi_kokkos ${usual} RANKS 1 2 3 4 5 6 7 8)
  # Asking for a transport keeps the bytes out of shared memory.
  test_run(kokkos.direct mpi_kokkos ${usual} RANKS 2 5 ENVIRONMENT HALOARK_TRANSPORT=direct)
  test_run(kokkos.tcp mpi_kokkos ${usual} RANKS 3 ENVIRONMENT HALOARK_TRANSPORT=direct ${over_tcp})
  test_run(kokkos.many mpi_kokkos --gtest_filter=HaloProperty.*:RankMigration.* RANKS 27)
endif()
test_run(kokkos.large mpi_kokkos --gtest_filter=Large.* RANKS 2 LABEL large)
test_run(kokkos.large.staged mpi_kokkos --gtest_filter=Large.* RANKS 2 LABEL large
         ENVIRONMENT HALOARK_TRANSPORT=staged)
set_tests_properties(kokkos.large.2 kokkos.large.staged.2 PROPERTIES RUN_SERIAL ON)

include(compat/tests.cmake)

include(api/tests.cmake)

test_run(programs.tutorial.archive 01_archive RANKS 1 3)
test_run(programs.tutorial.heat 02_heat RANKS 1 4)
test_run(programs.tutorial.lennard_jones 03_lennard_jones RANKS 1 5)
test_run(programs.tutorial.two_levels 06_two_levels RANKS 1 3)
script_test(programs.tutorial.files programs/tutorials_test.py)

script_test(kokkos.finalize kokkos/finalize_test.py)
script_test(driven.kill checkpoint/kill_test.py)
script_test(driven.random_kills checkpoint/random_kills_test.py large)
set_tests_properties(driven.random_kills PROPERTIES TIMEOUT 1800)
script_test(driven.formats checkpoint/formats_test.py)
script_test(python.install python/install_test.py packages)
script_test(project.sources project/sources_test.py)
script_test(project.fence_removal project/fence_removal_test.py)
script_test(project.kernel_report project/kernel_report_test.py)
script_test(project.gpu_check project/gpu_check_test.py)
script_test(project.compile project/compile_test.py)
script_test(project.headers project/headers_test.py packages)
if(HALOARK_BUILD_PROGRAMS)
  script_test(programs.alpine programs/alpine_test.py)
  script_test(programs.beside_serial programs/beside_serial_test.py)
  script_test(programs.output_folder programs/output_folder_test.py)
  script_test(programs.resume programs/resume_test.py)
  script_test(command.checkpoints cli/checkpoints_test.py)
  script_test(command.openpmd cli/openpmd_test.py)
  script_test(command.openpmd_oddities cli/openpmd_oddities_test.py)
  script_test(command.openpmd_kinds cli/openpmd_kinds_test.py)
  script_test(command.progress cli/progress_test.py)
  script_test(programs.viewers formats/viewers_test.py)
  script_test(command.openfpm  cli/openfpm_test.py)
  script_test(command.specfem cli/specfem_test.py)
  script_test(command.compare cli/compare_test.py)
  script_test(command.convert cli/convert_test.py)
  script_test(python.reading python/reading_test.py)
  script_test(python.errors python/errors_test.py)
  script_test(python.xarray python/xarray_test.py)
  script_test(programs.gray_scott programs/gray_scott_test.py)
  script_test(programs.openpmd programs/openpmd_test.py)
  script_test(command.large cli/large_test.py large)
  script_test(programs.problems programs/problems_test.py)
  script_test(programs.physics programs/physics_test.py)
  script_test(programs.physics.wake programs/wake_test.py)
  script_test(programs.wakefield programs/wakefield_test.py)
  add_library(thread_level_shim MODULE support/thread_level_shim.cpp)
  target_link_libraries(thread_level_shim PRIVATE MPI::MPI_CXX)
  haloark_warnings(thread_level_shim)
  script_test(programs.thread_level programs/thread_level_test.py)
  script_test(programs.bench programs/bench_test.py)
  script_test(project.install project/install_test.py)
  script_test(project.packages project/packages_test.py packages)
endif()

foreach(what IN ITEMS element layout)
  add_library(unsupported_${what} OBJECT EXCLUDE_FROM_ALL project/unsupported_element.cpp)
  target_link_libraries(unsupported_${what} PRIVATE haloark::haloark)
endforeach()
target_compile_definitions(unsupported_element PRIVATE MUST_NOT_COMPILE)
target_compile_definitions(unsupported_layout PRIVATE TILED)

# A build that finds neither format library has their two files in one unit.
test_objects(without_libraries ../src/haloark/formats/detail/without_adios2.cpp ../src/haloark/formats/detail/without_hdf5.cpp
             ../src/haloark/checkpoint/detail/without_blosc.cpp)
set_target_properties(without_libraries PROPERTIES UNITY_BUILD ON)

# Never built. It tells clang-tidy how to read the files that only other builds compile.
test_objects(other_flags fuzz/checkpoint_fuzzer.cpp fuzz/objects_fuzzer.cpp fuzz/openfpm_fuzzer.cpp
             project/consumer/main.cpp project/consumer/writer.cpp
             project/unsupported_object.cpp)
target_link_libraries(other_flags PRIVATE haloark::haloark)
set_target_properties(other_flags PROPERTIES EXCLUDE_FROM_ALL ON UNITY_BUILD OFF)

# These come after other_flags, since clang-tidy takes the first build of a file.
foreach(what IN ITEMS pointer pointer_member no_serialize inherited)
  test_objects(unsupported_${what} project/unsupported_object.cpp)
  string(TOUPPER ${what} macro)
  target_compile_definitions(unsupported_${what} PRIVATE ${macro})
  set_target_properties(unsupported_${what} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()
