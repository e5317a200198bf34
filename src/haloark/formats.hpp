#pragma once

// Other programs' formats, for `save`, `load` and Reader. Link haloark::formats.
#include "haloark/formats/openfpm.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/formats/raw.hpp"
#include "haloark/formats/specfem.hpp"
#include "haloark/formats/vtkhdf.hpp"
#include "haloark/haloark.hpp"
