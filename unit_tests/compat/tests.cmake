# The drop-in's tests need no IPPL: stand_in/ has the three headers that the replacement includes.
target_sources(local_kokkos PRIVATE compat/ippl_archive_test.cpp)
target_include_directories(local_kokkos PRIVATE compat/stand_in
                                                "${PROJECT_SOURCE_DIR}/src/haloark/compat/ippl")

# The recipes of docs/porting.md, on the other libraries' own containers, where those are installed.
function(porting_test name library)
  add_executable(${name}_porting compat/${name}_porting_test.cpp)
  target_link_libraries(${name}_porting PRIVATE haloark::haloark GTest::gtest ${library})
  target_compile_options(${name}_porting PRIVATE -O0)  # their templates are slow to optimise
  haloark_warnings(${name}_porting)
  test_run(kokkos.porting.${name} ${name}_porting RANKS 1 2 3 4)
endfunction()

include("${PROJECT_SOURCE_DIR}/cmake/peers.cmake")
if(IPPL_FOUND)
  porting_test(ippl IPPL::ippl)
endif()
if(TARGET Cabana::Grid)
  porting_test(cabana Cabana::Grid)
endif()
if(TARGET host_amrex)
  porting_test(amrex host_amrex)
endif()
