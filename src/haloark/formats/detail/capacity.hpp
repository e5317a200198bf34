#pragma once

#include <string>
#include <utility>

#include "haloark/io/detail/entry.hpp"

// What each format can hold. Each function says why it cannot hold a record, or nothing if it can.
namespace haloark::detail {

std::string unfit_for_openpmd(const Entry& entry, const Catalogue& catalogue);
/// The answer depends on `first`, the record that decides whether the file holds particles or a
/// grid.
std::string unfit_for_openfpm(const Entry& entry, const Entry& first);
std::string unfit_for_vtkhdf(const Entry& entry, const Catalogue& catalogue);
std::string unfit_for_raw(const Entry& entry);
std::string unfit_for_specfem(const Entry& entry);

/// Whether it is a species' "position", or one component of that.
bool is_position(const Entry& entry);

/// A field's name without a mark like "level1/" or "_lvl1", and the number in that, or else 0.
std::pair<std::string, int> split_level(const std::string& name);
/// Whether its fields are refined levels: one has gaps, or is marked as a level above 0.
bool has_levels(const Catalogue& catalogue);

/// The records that make OpenFPM's position, or else its properties. They keep their order, unless
/// all are named for their places.
std::vector<std::size_t> openfpm_members(const Catalogue& catalogue, bool positions);

/// Throws the reason that one of the above gave, if there is one.
void refuse_unfit(const Entry& entry, const char* format, const std::string& reason);

}  // namespace haloark::detail
