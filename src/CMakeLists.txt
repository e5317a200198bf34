find_package(nlohmann_json 3.9 REQUIRED)
find_package(xxHash REQUIRED)

# These sources do not see Kokkos, so they compile quickly and bypass nvcc.
add_library(haloark_objects OBJECT
  haloark/core/checksum.cpp
  haloark/core/element.cpp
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
  haloark/device/buffer.cpp
  haloark/device/host_kernels.cpp
  haloark/device/host_search.cpp
  haloark/device/label.cpp
  haloark/device/piece.cpp
  haloark/device/transfer.cpp
  haloark/comm/communicator.cpp
  haloark/comm/discovery.cpp
  haloark/comm/exchange.cpp
  haloark/comm/gpu_support.cpp
  haloark/comm/mailroom.cpp
  haloark/comm/patience.cpp
  haloark/comm/records.cpp
  haloark/comm/transport.cpp
  haloark/comm/window.cpp
  haloark/archive/basic_archive.cpp
  haloark/archive/messages.cpp
  haloark/archive/packing.cpp
  haloark/archive/storage.cpp
  haloark/compat/fixed_archive.cpp
  haloark/grid/basic_halo.cpp
  haloark/grid/cargo.cpp
  haloark/grid/courier.cpp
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
  haloark/io/atomic_file.cpp
  haloark/io/entry.cpp
  haloark/io/file.cpp
  haloark/checkpoint/conduit.cpp
  haloark/checkpoint/format.cpp
  haloark/checkpoint/load.cpp
  haloark/checkpoint/save.cpp
  haloark/checkpoint/share.cpp)
target_compile_features(haloark_objects PUBLIC cxx_std_20)
target_include_directories(haloark_objects PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(haloark_objects PUBLIC MPI::MPI_CXX ${CMAKE_DL_LIBS}
                                      PRIVATE nlohmann_json::nlohmann_json xxHash::xxhash)
haloark_warnings(haloark_objects)

add_library(haloark haloark/kokkos/backend.cpp $<TARGET_OBJECTS:haloark_objects>)
add_library(haloark::haloark ALIAS haloark)
target_compile_features(haloark PUBLIC cxx_std_20)
target_include_directories(haloark PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>"
                                          "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(haloark PUBLIC Kokkos::kokkos MPI::MPI_CXX PRIVATE ${CMAKE_DL_LIBS})
haloark_warnings(haloark)

# Solvers are often shared libraries or Python modules themselves.
set_target_properties(haloark haloark_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(haloark_objects PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# Whatever flags a project gives us, NaN must be noticed and every rank must round alike.
foreach(target IN ITEMS haloark haloark_objects)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang,IntelLLVM>:-fno-fast-math>)
endforeach()
