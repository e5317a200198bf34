add_executable(api api/main.cpp api/v0_1/archive.cpp api/v0_1/solver.cpp api/v0_1/files.cpp api/v0_2/objects.cpp
               api/v0_2/meshes.cpp api/v0_2/particles.cpp api/v0_2/records.cpp)
target_link_libraries(api PRIVATE haloark::formats GTest::gtest)
target_compile_definitions(api PRIVATE HAS_HDF5=${has_hdf5} HAS_ADIOS2=${has_adios2})
target_compile_options(api PRIVATE -O0)  # builds three times as fast
haloark_warnings(api)
test_run(kokkos.api api RANKS 2)

if(HALOARK_BUILD_PROGRAMS)
  script_test(programs.api api/v0_1/flags_test.py)
  script_test(programs.api.v0_2 api/v0_2/flags_test.py)
endif()
