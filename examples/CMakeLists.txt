# Each example checks its own answer, and the tests run it.
foreach(name IN ITEMS heat lennard_jones)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE haloark::haloark)
  haloark_warnings(${name})
endforeach()
