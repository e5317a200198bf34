#pragma once

// CMake takes the project's version from here.
// NOLINTBEGIN(modernize-macro-to-enum): programs test these with #if.
#define HALOARK_VERSION_MAJOR 0
#define HALOARK_VERSION_MINOR 2
#define HALOARK_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// Such as 10203 for 1.2.3.
#define HALOARK_VERSION \
  (HALOARK_VERSION_MAJOR * 10000 + HALOARK_VERSION_MINOR * 100 + HALOARK_VERSION_PATCH)

#define HALOARK_VERSION_STRING "0.2.0"
