find_package(nlohmann_json 3.9 REQUIRED)
include_directories(.)

# Kept apart from Kokkos, so that these compile quickly and bypass nvcc.
function(host_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_link_libraries(${name} PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json MPI::MPI_CXX)
  haloark_warnings(${name})
endfunction()

host_objects(alpine_shared numbered_files.cpp ranks.cpp)
host_objects(alpine_run diagnostics.cpp output_folder.cpp run_options.cpp signals.cpp timings.cpp)
host_objects(alpine_host options.cpp)
host_objects(wakefield_host wakefield/options.cpp)
host_objects(gray_scott_host gray_scott/options.cpp gray_scott/output.cpp gray_scott/report.cpp)

haloark_program(haloark-alpine main.cpp $<TARGET_OBJECTS:alpine_host> $<TARGET_OBJECTS:alpine_run>
                $<TARGET_OBJECTS:alpine_shared>)
haloark_program(haloark-wakefield wakefield/main.cpp $<TARGET_OBJECTS:wakefield_host>
                $<TARGET_OBJECTS:alpine_run> $<TARGET_OBJECTS:alpine_shared>)
haloark_program(haloark-gray-scott gray_scott/main.cpp $<TARGET_OBJECTS:gray_scott_host>
                $<TARGET_OBJECTS:alpine_shared>)
