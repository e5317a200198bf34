include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/haloark")

install(TARGETS haloark EXPORT haloark-targets)
install(DIRECTORY src/haloark TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp" PATTERN "*.h")
install(EXPORT haloark-targets NAMESPACE haloark:: DESTINATION "${package_dir}")

if(TARGET haloark_formats)
  foreach(target IN ITEMS haloark_formats haloark_hdf5 haloark_adios2)
    if(TARGET ${target})
      install(TARGETS ${target} EXPORT haloark-formats-targets)
    endif()
  endforeach()
  install(EXPORT haloark-formats-targets NAMESPACE haloark:: DESTINATION "${package_dir}")
endif()

configure_file(cmake/haloark-config.cmake.in haloark-config.cmake @ONLY)
write_basic_package_version_file(haloark-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/haloark-config.cmake"
              "${PROJECT_BINARY_DIR}/haloark-config-version.cmake"
              cmake/dependencies.cmake cmake/format_dependencies.cmake
        DESTINATION "${package_dir}")
