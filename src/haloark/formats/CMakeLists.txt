# Like the library's own objects, these do not see Kokkos.
add_library(haloark_format_objects OBJECT
  capacity.cpp container.cpp funnel.cpp openfpm_block.cpp openfpm_source.cpp openfpm_writer.cpp
  openpmd_layout.cpp openpmd_listing.cpp openpmd_names.cpp openpmd_patches.cpp openpmd_source.cpp
  openpmd_writer.cpp raw.cpp raw_file.cpp sieving.cpp specfem.cpp tree.cpp)
target_link_libraries(haloark_format_objects PUBLIC haloark_objects)
set_target_properties(haloark_format_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
haloark_warnings(haloark_format_objects)
haloark_exact_arithmetic(haloark_format_objects)

add_library(haloark_formats $<TARGET_OBJECTS:haloark_format_objects>)
add_library(haloark::formats ALIAS haloark_formats)
target_link_libraries(haloark_formats PUBLIC haloark)
set_target_properties(haloark_formats PROPERTIES EXPORT_NAME formats)
haloark_library(haloark_formats)

# haloark::NAME is haloark::formats, but exists only where that was built with the library.
function(haloark_container name library)
  if(NOT library)
    target_sources(haloark_format_objects PRIVATE without_${name}.cpp)
    return()
  endif()
  target_sources(haloark_format_objects PRIVATE ${ARGN})
  target_link_libraries(haloark_format_objects PUBLIC ${library})
  target_link_libraries(haloark_formats PRIVATE ${library})
  add_library(haloark_${name} INTERFACE)
  add_library(haloark::${name} ALIAS haloark_${name})
  target_link_libraries(haloark_${name} INTERFACE haloark_formats)
  set_target_properties(haloark_${name} PROPERTIES EXPORT_NAME ${name})
endfunction()

haloark_container(hdf5 "${haloark_hdf5_library}" hdf5_handle.cpp hdf5_reader.cpp hdf5_writer.cpp)
haloark_container(adios2 "${haloark_adios2_library}" adios_reader.cpp adios_writer.cpp bp_index.cpp)
