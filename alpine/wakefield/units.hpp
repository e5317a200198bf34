#pragma once

#include <cmath>

#include <haloark/haloark.hpp>

// The run is in a plasma's own units. Files give them in SI for this density, since viewers take
// the speed of light to be that of SI.
namespace alpine::wakefield::si {

inline constexpr double density = 1e24;
inline constexpr double light_speed = 299792458;
inline constexpr double electron_mass = 9.1093837139e-31;
inline constexpr double elementary_charge = 1.602176634e-19;
inline constexpr double permittivity = 8.8541878188e-12;

inline const double time = std::sqrt(permittivity * electron_mass / density) / elementary_charge;
inline const double length = light_speed * time;

inline const haloark::Unit magnetic{electron_mass / (elementary_charge * time), {0, 1, -2, -1}};
inline const haloark::Unit electric{magnetic.si * light_speed, {1, 1, -3, -1}};
inline constexpr haloark::Unit charge_density{elementary_charge * density, {-3, 0, 1, 1}};
inline constexpr haloark::Unit mass{electron_mass, {0, 1}};
inline constexpr haloark::Unit charge{elementary_charge, {0, 0, 1, 1}};
/// Electrons in each metre along the axis that the plane lacks.
inline const haloark::Unit weighting{density * length * length, {-1}};

}  // namespace alpine::wakefield::si
