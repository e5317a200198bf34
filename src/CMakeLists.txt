if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 REQUIRED)
endif()
if(NOT TARGET xxHash::xxhash)
  find_package(xxHash REQUIRED)
endif()

# These sources do not see Kokkos, so they compile quickly and bypass nvcc.
add_library(haloark_objects OBJECT
  haloark/core/checksum.cpp
  haloark/core/element.cpp
  haloark/core/overlap.cpp
  haloark/plan/bisection.cpp
  haloark/plan/grid.cpp
  haloark/plan/grid_route.cpp
  haloark/plan/listed_partition.cpp
  haloark/plan/refill.cpp
  haloark/plan/regions.cpp
  haloark/plan/route.cpp
  haloark/plan/row_route.cpp
  haloark/plan/uniform_partition.cpp
  haloark/device/any_view.cpp
  haloark/device/attribute.cpp
  haloark/device/buffer.cpp
  haloark/device/host_kernels.cpp
  haloark/device/host_search.cpp
  haloark/device/label.cpp
  haloark/device/piece.cpp
  haloark/device/transfer.cpp
  haloark/comm/communicator.cpp
  haloark/comm/control_variables.cpp
  haloark/comm/discovery.cpp
  haloark/comm/exchange.cpp
  haloark/comm/gpu_support.cpp
  haloark/comm/mailroom.cpp
  haloark/comm/patience.cpp
  haloark/comm/progress.cpp
  haloark/comm/records.cpp
  haloark/comm/sums.cpp
  haloark/comm/symbols.cpp
  haloark/comm/transport.cpp
  haloark/comm/ucx.cpp
  haloark/comm/window.cpp
  haloark/archive/basic_archive.cpp
  haloark/archive/messages.cpp
  haloark/archive/packing.cpp
  haloark/archive/row_marks.cpp
  haloark/archive/storage.cpp
  haloark/compat/fixed_archive.cpp
  haloark/grid/basic_halo.cpp
  haloark/grid/cargo.cpp
  haloark/grid/courier.cpp
  haloark/grid/ghost_widths.cpp
  haloark/grid/halo.cpp
  haloark/grid/index_halo.cpp
  haloark/grid/layout.cpp
  haloark/grid/pass.cpp
  haloark/grid/patch.cpp
  haloark/grid/redistribution.cpp
  haloark/grid/schedule.cpp
  haloark/particles/balance.cpp
  haloark/particles/dock.cpp
  haloark/particles/ghost_particles.cpp
  haloark/particles/manifest.cpp
  haloark/particles/migration.cpp
  haloark/particles/mover.cpp
  haloark/particles/neighbourhood.cpp
  haloark/particles/parcel.cpp
  haloark/particles/searcher.cpp
  haloark/particles/space.cpp
  haloark/particles/species.cpp
  haloark/io/atomic_file.cpp
  haloark/io/conduit.cpp
  haloark/io/destination.cpp
  haloark/io/entry.cpp
  haloark/io/file.cpp
  haloark/io/hints.cpp
  haloark/io/loader.cpp
  haloark/io/lock_file.cpp
  haloark/io/matching.cpp
  haloark/io/mpi_file_name.cpp
  haloark/io/numbers.cpp
  haloark/io/partial.cpp
  haloark/io/record.cpp
  haloark/io/record_supply.cpp
  haloark/io/share.cpp
  haloark/io/source.cpp
  haloark/io/supply.cpp
  haloark/io/tile.cpp
  haloark/checkpoint/background.cpp
  haloark/checkpoint/background_saver.cpp
  haloark/checkpoint/catalogue_json.cpp
  haloark/checkpoint/checkpoint_source.cpp
  haloark/checkpoint/draft.cpp
  haloark/checkpoint/format.cpp
  haloark/checkpoint/reader.cpp
  haloark/checkpoint/series.cpp
  haloark/checkpoint/series_folder.cpp
  haloark/checkpoint/superseded.cpp)
target_compile_features(haloark_objects PUBLIC cxx_std_20)
target_include_directories(haloark_objects PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(haloark_objects PUBLIC MPI::MPI_CXX Threads::Threads ${CMAKE_DL_LIBS}
                                      PRIVATE nlohmann_json::nlohmann_json xxHash::xxhash)
haloark_warnings(haloark_objects)

add_library(haloark haloark/kokkos/backend.cpp $<TARGET_OBJECTS:haloark_objects>)
add_library(haloark::haloark ALIAS haloark)
target_compile_features(haloark PUBLIC cxx_std_20)
target_include_directories(haloark PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>"
                                          "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(haloark PUBLIC Kokkos::kokkos MPI::MPI_CXX PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
haloark_warnings(haloark)
haloark_library(haloark)

# Solvers are often shared libraries or Python modules themselves.
set_target_properties(haloark haloark_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(haloark_objects PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

haloark_exact_arithmetic(haloark)
haloark_exact_arithmetic(haloark_objects)

# What hipcc adds by itself. Without it, clang calls Kokkos' scan, and copies our functor to scratch.
if(Kokkos_DEVICES MATCHES "HIP")
  target_compile_options(haloark PRIVATE "SHELL:-mllvm -amdgpu-early-inline-all=true"
                                         "SHELL:-mllvm -amdgpu-function-calls=false")
endif()
