# Kept apart from Kokkos, so that these compile quickly and bypass nvcc.
add_library(alpine_host OBJECT diagnostics.cpp options.cpp ranks.cpp signals.cpp timings.cpp)
target_compile_features(alpine_host PUBLIC cxx_std_20)
target_link_libraries(alpine_host PRIVATE CLI11::CLI11 MPI::MPI_CXX)
haloark_warnings(alpine_host)

haloark_program(haloark-alpine main.cpp $<TARGET_OBJECTS:alpine_host>)
