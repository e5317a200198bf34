#pragma once

#include "gray_scott/options.hpp"

namespace gray_scott {

/// Collective. Throws alpine::Refusal if the folder of `--output` is missing, or has files that are
/// named like this run's. With `--overwrite` it deletes those.
void prepare_output(const Options& options);

}  // namespace gray_scott
