#pragma once

#include <cstdint>
#include <span>

#include "haloark/archive/detail/recording.hpp"

namespace haloark::detail {

/// An array that is assigned to a target or combined with it, and has its axes.
struct TermArray {
  StridedArray array;
  int archive = Recording::no_archive;  // that it, or the target, lies in
  bool negated = false;
  std::int64_t rows = 0;  // in a listed sum
};

/// How some terms make their target.
struct TermRule {
  Combine combine = Combine::assign;
  bool syncs = false;  // the result replaces the terms that are in no Archive
  const IndexList* to_list = nullptr;
  const IndexList* from_list = nullptr;
  bool has_few_rows = false;
};

/// Records a copy for each term, or several if the arrays have more axes than a kernel.
void record_terms(Recording& recording, const StridedArray& to, std::span<const TermArray> terms,
                  const TermRule& rule);

}  // namespace haloark::detail
