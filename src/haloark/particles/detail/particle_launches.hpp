#pragma once

#include "haloark/device/detail/executor_on_launches.hpp"
#include "haloark/particles/detail/bucketing.hpp"
#include "haloark/particles/detail/load_sum.hpp"
#include "haloark/particles/detail/search_kernels.hpp"
#include "haloark/particles/detail/sort_kernels.hpp"
#include "haloark/plan/detail/backfill.hpp"

namespace haloark::detail {

template <class Runtime>
void ExecutorOn<Runtime>::launch(const ParticleSearch& job) const {
  const std::int64_t words = divide_up(job.particles, marks_per_word);
  with_finder(job, [this, &job, words](auto finder) {
    this->for_each(Label::search, words * marks_per_word, MarkParticles<decltype(finder)>{job});
    this->scan(Label::search, ListMarked<decltype(finder)>{job, words});
  });
}

template <class Runtime>
void ExecutorOn<Runtime>::launch(const Bucketing& job) const {
  for_each(Label::bucket, job.tiles, CountSlots{job});
  scan(Label::bucket, PlaceBuckets{job});
  for_each(Label::bucket, job.tiles, FillBuckets{job});
}

template <class Runtime>
void ExecutorOn<Runtime>::launch(const Backfill& job) const {
  for_each(Label::bucket, job.open_holes(), ListFillers{job});
}

template <class Runtime>
void ExecutorOn<Runtime>::launch(const LoadSum& job) const {
  for_each(Label::weigh, job.counters * job.replicas, ClearCounters{job});
  with_load(job, [this, &job](auto load) {
    this->for_each(Label::weigh, job.items, AddLoad<decltype(load)>{job});
  });
  for_each(Label::weigh, job.counters, SumReplicas{job});
}

template <class Runtime>
void ExecutorOn<Runtime>::launch(const Relocation& job) const {
  for_each(Label::wrap, job.count, job);
}

template <class Runtime>
void ExecutorOn<Runtime>::launch(const SortKeys& job) const {
  if (job.tree == nullptr) return for_each(Label::sort, job.particles, SetKeys<void>{job});
  with_scalar(job.positions, [this, &job](auto scalar) {
    this->for_each(Label::sort, job.particles, SetKeys<decltype(scalar)>{job});
  });
}

template <class Runtime>
void ExecutorOn<Runtime>::launch(const RadixPass& job) const {
  for_each(Label::sort, job.tiles, VisitDigits<false>{job});
  scan(Label::sort, PlaceDigits{job.counts, job.tiles * job.digits});
  for_each(Label::sort, job.tiles, VisitDigits<true>{job});
}

template <class Runtime>
void ExecutorOn<Runtime>::launch(const ListBins& job) const {
  for_each(Label::sort, job.bins, job);
}

}  // namespace haloark::detail
