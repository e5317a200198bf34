# What all of haloark's own targets share. None of it reaches users.

# In a unity build each folder of a target is one unit, so that a new file regroups no others.
function(haloark_unite_by_folder directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "[.]cpp$")
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}")
      cmake_path(GET source PARENT_PATH folder)
      string(REGEX REPLACE "^.*/([^/]+)/detail$" "\\1" folder "${folder}")
      cmake_path(GET folder FILENAME group)
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    haloark_unite_by_folder("${child}")
  endforeach()
endfunction()

function(haloark_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  # Intel's compiler warns of a call inside libstdc++ 12's stable_sort.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:IntelLLVM>:-Wno-deprecated-declarations>)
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
