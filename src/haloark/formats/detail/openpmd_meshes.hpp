#pragma once

#include <span>

#include "haloark/formats/detail/openpmd_listing.hpp"

// What a listing must work out for a mesh.
namespace haloark::detail {

/// In Fortran's order, writers give a constant's shape as they see it, and so the reverse of that
/// of the arrays beside it.
void turn_constants(std::span<StoredComponent> components);

/// Puts a mesh's axes, and all that it says of each, in the order of their labels. The modes of a
/// thetaMode mesh come last, and so does the time of a laser's envelope. False if the labels do not
/// fit, as with bookkeeping among the meshes.
bool sort_axes(Entry& entry);

/// Gives it gaps if haloark saved it with some, or if it is large and mostly unwritten. Throws if
/// the file cannot hold what it claims to.
void find_boxes(ContainerReader& container, const Tree& tree, StoredComponent& component);

/// Says in openPMD's words what BeamPhysics says of an external field's grid.
void translate_external_grid(Metadata& metadata);

}  // namespace haloark::detail
