cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(HALOARK_URL)
  find_package(Kokkos REQUIRED)
  include(FetchContent)
  FetchContent_Declare(haloark GIT_REPOSITORY "${HALOARK_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(haloark)
else()
  find_package(haloark 0.1 REQUIRED COMPONENTS ${COMPONENT})
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE haloark::haloark)

if(COMPONENT)
  add_executable(writer writer.cpp)
  target_link_libraries(writer PRIVATE haloark::${COMPONENT})
endif()
