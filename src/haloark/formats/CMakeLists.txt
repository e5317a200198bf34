if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 REQUIRED)
endif()

# Like the library's own objects, these do not see Kokkos.
add_library(haloark_format_objects OBJECT
  detail/capacity.cpp detail/container.cpp detail/earlier_file.cpp detail/gathered_write.cpp
  detail/openfpm_block.cpp detail/openfpm_reader.cpp detail/openfpm_writer.cpp
  detail/openpmd_append.cpp detail/openpmd_broadcast.cpp detail/openpmd_iterations.cpp detail/openpmd_layout.cpp
  detail/openpmd_listing.cpp detail/openpmd_meshes.cpp detail/openpmd_names.cpp detail/openpmd_padding.cpp
  detail/openpmd_patches.cpp detail/openpmd_place.cpp detail/openpmd_reader.cpp detail/openpmd_writer.cpp
  detail/raw.cpp detail/raw_file.cpp detail/sieving.cpp detail/specfem.cpp detail/tree.cpp
  detail/vtk_datasets.cpp detail/vtkhdf_layout.cpp detail/vtkhdf_writer.cpp)
target_link_libraries(haloark_format_objects PUBLIC haloark_objects PRIVATE nlohmann_json::nlohmann_json)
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
    target_sources(haloark_format_objects PRIVATE detail/without_${name}.cpp)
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

haloark_container(hdf5 "${haloark_hdf5_library}" detail/hdf5_handle.cpp detail/hdf5_reader.cpp detail/hdf5_structure.cpp detail/hdf5_writer.cpp)
haloark_container(adios2 "${haloark_adios2_library}" detail/adios_reader.cpp detail/adios_writer.cpp detail/bp_index.cpp)
