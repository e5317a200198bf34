# Kept apart from Kokkos, so that these compile quickly and bypass nvcc.
add_library(bench_host OBJECT checkpoint_planning.cpp clocks.cpp failure.cpp file_workloads.cpp halo_floor.cpp
                              halo_subarrays.cpp harness.cpp migration_floor.cpp options.cpp plain_files.cpp planning.cpp)
target_include_directories(bench_host PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_features(bench_host PUBLIC cxx_std_20)
target_link_libraries(bench_host PRIVATE CLI11::CLI11 MPI::MPI_CXX)
haloark_warnings(bench_host)

haloark_program(haloark-bench balance.cpp blocks.cpp cell_walk.cpp files.cpp ghost_particles.cpp halo.cpp halves.cpp levels.cpp
                main.cpp many_blocks.cpp migration.cpp objects.cpp openpmd_series.cpp pack.cpp scatter.cpp solo_floor.cpp
                solo_walk.cpp sort.cpp walk.cpp $<TARGET_OBJECTS:bench_host>)
foreach(name IN ITEMS hdf5 adios2)
  if(haloark_${name}_library)
    string(TOUPPER "HALOARK_BENCH_${name}" macro)
    target_compile_definitions(haloark-bench PRIVATE ${macro})
    target_sources(bench_host PRIVATE plain_${name}.cpp)
    target_link_libraries(bench_host PRIVATE ${haloark_${name}_library})
    target_link_libraries(haloark-bench PRIVATE ${haloark_${name}_library})
  endif()
endforeach()
add_subdirectory(peers)
