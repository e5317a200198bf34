#pragma once

// The whole public interface. Names in haloark::detail are not part of it, nor are the members that
// are marked as for haloark's own use.
#include "haloark/checkpoint/background_saver.hpp"
#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/reader.hpp"
#include "haloark/checkpoint/series.hpp"
#include "haloark/core/box.hpp"
#include "haloark/core/element.hpp"
#include "haloark/core/error.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/core/vector.hpp"
#include "haloark/core/version.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/grid/halo.hpp"
#include "haloark/grid/index_halo.hpp"
#include "haloark/grid/redistribution.hpp"
#include "haloark/kokkos/archive.hpp"
#include "haloark/kokkos/detail/dual_view.hpp"
#include "haloark/particles/balance.hpp"
#include "haloark/particles/ghost_particles.hpp"
#include "haloark/particles/migration.hpp"
