# What all of haloark's own targets share. None of it reaches users.

function(haloark_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  if(HALOARK_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# An installed program, built into bin/.
function(haloark_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE haloark::haloark CLI11::CLI11)
  haloark_warnings(${name})
  file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
                        INSTALL_RPATH "$ORIGIN/${libraries}"
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${name})
endfunction()
