# It links no Kokkos, since a program that links a CUDA Kokkos cannot start without a driver.
add_executable(haloark_command attributes.cpp by_id.cpp columns.cpp compare.cpp convert.cpp converter.cpp
                               destination.cpp difference.cpp file_provider.cpp inspect.cpp main.cpp
                               open.cpp options.cpp pairs.cpp progress.cpp statistics.cpp table.cpp)
find_package(nlohmann_json 3.9 REQUIRED)
target_link_libraries(haloark_command PRIVATE haloark_objects haloark_format_objects
                                              CLI11::CLI11 nlohmann_json::nlohmann_json)
haloark_exact_arithmetic(haloark_command)
set_target_properties(haloark_command PROPERTIES OUTPUT_NAME haloark)
haloark_install_program(haloark_command)
