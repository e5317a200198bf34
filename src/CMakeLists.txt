if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 REQUIRED)
endif()
if(NOT TARGET xxHash::xxhash)
  find_package(xxHash REQUIRED)
endif()

# These sources do not see Kokkos, so they compile quickly and bypass nvcc.
add_library(haloark_objects OBJECT
  haloark/core/detail/checksum.cpp
  haloark/core/detail/element.cpp
  haloark/core/detail/overlap.cpp
  haloark/device/detail/any_view.cpp
  haloark/device/detail/attribute.cpp
  haloark/device/detail/buffer.cpp
  haloark/device/detail/label.cpp
  haloark/archive/detail/archive_core.cpp
  haloark/archive/detail/archive_state.cpp
  haloark/archive/detail/basic_archive.cpp
  haloark/archive/detail/copy_batch.cpp
  haloark/archive/detail/device_copy.cpp
  haloark/archive/detail/frame_reader.cpp
  haloark/archive/detail/host_kernels.cpp
  haloark/archive/detail/host_sync.cpp
  haloark/archive/detail/index_checker.cpp
  haloark/archive/detail/object_writer.cpp
  haloark/archive/detail/packing.cpp
  haloark/archive/detail/recording.cpp
  haloark/archive/detail/strided_copy.cpp
  haloark/archive/detail/type_names.cpp
  haloark/archive/detail/view_growth.cpp
  haloark/archive/detail/whole_views.cpp
  haloark/plan/detail/bins.cpp
  haloark/plan/detail/bisection.cpp
  haloark/plan/detail/block_curve.cpp
  haloark/plan/detail/comm_pattern.cpp
  haloark/plan/detail/grid.cpp
  haloark/plan/detail/grid_pattern.cpp
  haloark/plan/detail/listed_partition.cpp
  haloark/plan/detail/ownership.cpp
  haloark/plan/detail/planner.cpp
  haloark/plan/detail/regions.cpp
  haloark/plan/detail/row_pattern.cpp
  haloark/plan/detail/seams.cpp
  haloark/plan/detail/topology.cpp
  haloark/plan/detail/uniform_partition.cpp
  haloark/comm/detail/archive_broadcast.cpp
  haloark/comm/detail/archive_messages.cpp
  haloark/comm/detail/collectives.cpp
  haloark/comm/detail/communicator.cpp
  haloark/comm/detail/control_variables.cpp
  haloark/comm/detail/gpu_support.cpp
  haloark/comm/detail/mpi_backend.cpp
  haloark/comm/detail/neighbor_agreement.cpp
  haloark/comm/detail/neighbor_exchange.cpp
  haloark/comm/detail/own_rank_backend.cpp
  haloark/comm/detail/progress.cpp
  haloark/comm/detail/shared_memory_backend.cpp
  haloark/comm/detail/shared_segment.cpp
  haloark/comm/detail/sparse_count_exchange.cpp
  haloark/comm/detail/staged_mpi_backend.cpp
  haloark/comm/detail/stall_warning.cpp
  haloark/comm/detail/sums.cpp
  haloark/comm/detail/symbols.cpp
  haloark/comm/detail/transport_config.cpp
  haloark/comm/detail/ucx.cpp
  haloark/exchange/detail/axis_roles.cpp
  haloark/exchange/detail/exchange_plan.cpp
  haloark/exchange/detail/field_set.cpp
  haloark/exchange/detail/ghost_widths.cpp
  haloark/exchange/detail/halo_exchanger.cpp
  haloark/exchange/detail/patch.cpp
  haloark/exchange/detail/signs.cpp
  haloark/exchange/detail/terms.cpp
  haloark/exchange/detail/turned_fields.cpp
  haloark/grid/detail/balance_blocks.cpp
  haloark/grid/detail/basic_halo.cpp
  haloark/grid/detail/box_copy.cpp
  haloark/grid/detail/copy_exchanger.cpp
  haloark/grid/detail/decomposition_impl.cpp
  haloark/grid/detail/halo_grids.cpp
  haloark/grid/detail/index_halo.cpp
  haloark/grid/detail/redistribution.cpp
  haloark/grid/detail/row_lists.cpp
  haloark/grid/detail/shared_nodes.cpp
  haloark/particles/detail/balance.cpp
  haloark/particles/detail/coordinates.cpp
  haloark/particles/detail/geometry.cpp
  haloark/particles/detail/ghost_particles.cpp
  haloark/particles/detail/ghosted_species.cpp
  haloark/particles/detail/host_search.cpp
  haloark/particles/detail/image_shifts.cpp
  haloark/particles/detail/load.cpp
  haloark/particles/detail/migrating_species.cpp
  haloark/particles/detail/migration.cpp
  haloark/particles/detail/migrator.cpp
  haloark/particles/detail/neighbourhood.cpp
  haloark/particles/detail/owner_tables.cpp
  haloark/particles/detail/particle_layout.cpp
  haloark/particles/detail/particle_lists.cpp
  haloark/particles/detail/particle_views.cpp
  haloark/particles/detail/peer_slots.cpp
  haloark/particles/detail/permutation.cpp
  haloark/particles/detail/search_tables.cpp
  haloark/particles/detail/send_lists.cpp
  haloark/particles/detail/sort.cpp
  haloark/particles/detail/sort_keys.cpp
  haloark/io/detail/atomic_file.cpp
  haloark/io/detail/data_provider.cpp
  haloark/io/detail/description.cpp
  haloark/io/detail/destination.cpp
  haloark/io/detail/entry.cpp
  haloark/io/detail/file.cpp
  haloark/io/detail/file_reader.cpp
  haloark/io/detail/loader.cpp
  haloark/io/detail/local_record.cpp
  haloark/io/detail/lock_file.cpp
  haloark/io/detail/matching.cpp
  haloark/io/detail/mpi_file_name.cpp
  haloark/io/detail/mpi_info.cpp
  haloark/io/detail/numbers.cpp
  haloark/io/detail/record.cpp
  haloark/io/detail/record_provider.cpp
  haloark/io/detail/replacement.cpp
  haloark/io/detail/saved_points.cpp
  haloark/io/detail/shared_file.cpp
  haloark/io/detail/stored_grid.cpp
  haloark/io/detail/temporary_name.cpp
  haloark/io/detail/tile.cpp
  haloark/io/detail/tile_stager.cpp
  haloark/io/detail/writer_ranges.cpp
  haloark/checkpoint/detail/background_writer.cpp
  haloark/checkpoint/detail/catalogue_json.cpp
  haloark/checkpoint/detail/checkpoint_reader.cpp
  haloark/checkpoint/detail/checkpoint_writer.cpp
  haloark/checkpoint/detail/format.cpp
  haloark/checkpoint/detail/format1_reader.cpp
  haloark/checkpoint/detail/format2_reader.cpp
  haloark/checkpoint/detail/index.cpp
  haloark/checkpoint/detail/part_files.cpp
  haloark/checkpoint/detail/part_group.cpp
  haloark/checkpoint/detail/reader.cpp
  haloark/checkpoint/detail/recovery.cpp
  haloark/checkpoint/detail/save_plan.cpp
  haloark/checkpoint/detail/series.cpp
  haloark/checkpoint/detail/series_folder.cpp
  haloark/checkpoint/detail/superseded.cpp
  haloark/compat/detail/fixed_archive.cpp)
target_compile_features(haloark_objects PUBLIC cxx_std_20)
target_include_directories(haloark_objects PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(haloark_objects PUBLIC MPI::MPI_CXX Threads::Threads ${CMAKE_DL_LIBS}
                                      PRIVATE nlohmann_json::nlohmann_json xxHash::xxhash)
haloark_warnings(haloark_objects)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(haloark_objects PRIVATE haloark/core/detail/checksum_avx2.cpp)
  set_source_files_properties(haloark/core/detail/checksum_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  target_compile_definitions(haloark_objects PRIVATE HALOARK_HAS_AVX2_CHECKSUM)
endif()

add_library(haloark haloark/kokkos/detail/runtime.cpp $<TARGET_OBJECTS:haloark_objects>)
add_library(haloark::haloark ALIAS haloark)
target_compile_features(haloark PUBLIC cxx_std_20)
target_include_directories(haloark PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>"
                                          "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(haloark PUBLIC Kokkos::kokkos MPI::MPI_CXX PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
haloark_warnings(haloark)
haloark_library(haloark)

if(HALOARK_WITH_BLOSC)
  target_sources(haloark_objects PRIVATE haloark/checkpoint/detail/blosc_codec.cpp)
  target_link_libraries(haloark_objects PRIVATE Blosc::blosc)
  target_link_libraries(haloark PRIVATE Blosc::blosc)
else()
  target_sources(haloark_objects PRIVATE haloark/checkpoint/detail/without_blosc.cpp)
endif()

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
