# What all of haloark's own targets share. None of it reaches users.

function(haloark_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  if(HALOARK_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Whatever flags a project gives us, NaN must be noticed and every rank must round alike.
function(haloark_exact_arithmetic target)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang,IntelLLVM>:-fno-fast-math>)
endfunction()

# For a shared build. Releases keep programs compiling, and promise no binary compatibility.
function(haloark_library target)
  set_target_properties(${target} PROPERTIES
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                        INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Builds it into bin/, and installs it.
function(haloark_install_program target)
  haloark_warnings(${target})
  file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(${target} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
                        INSTALL_RPATH "$ORIGIN/${libraries}"
                        INSTALL_RPATH_USE_LINK_PATH ON)
  if(HALOARK_INSTALL)
    install(TARGETS ${target})
  endif()
endfunction()

# An installed program that uses the library as any user does.
function(haloark_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE haloark::formats CLI11::CLI11)
  haloark_install_program(${name})
endfunction()
