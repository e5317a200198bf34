#pragma once

#include <algorithm>

#include "haloark/core/fail.hpp"
#include "haloark/device/device_kernels.hpp"
#include "haloark/device/device_on.hpp"
#include "haloark/device/host_kernels.hpp"
#include "haloark/device/host_search.hpp"
#include "haloark/device/search_kernels.hpp"

namespace haloark::detail {

/// A refused launch only leaves an error code behind. One that was there before is the caller's,
/// and stays there for the caller to find.
template <class Backend>
template <class Queue>
void DeviceOn<Backend>::checked(Label label, const Queue& queue) const {
  const int before = backend_.last_error();
  queue();
  const int after = backend_.last_error();
  if (after != 0 && after != before)
    fail("cannot launch ", text(label), " on ", name(), ": ", backend_.take_error());
}

/// Takes several launches where one would pass the runtime's limit.
template <class Backend>
template <class Kernel>
void DeviceOn<Backend>::for_each(Label label, std::int64_t threads, Kernel kernel) const {
  const std::int64_t most = backend_.most_threads();
  for (; kernel.first < threads; kernel.first += most) {
    checked(label,
            [&] { backend_.for_each(label, std::min(most, threads - kernel.first), kernel); });
  }
}

/// A long scan is cut into parts. They pass their count on through two slots in turn, so that the
/// last part writes to the first slot.
template <class Backend>
template <class Finder>
void DeviceOn<Backend>::scan(const Search& job) const {
  const std::int64_t most = backend_.longest_scan();
  for (ScanParticles<Finder> part{job}; part.end < job.particles;) {
    part.first = part.end;
    part.end = std::min(part.first + most, job.particles);
    part.earlier = part.total;
    part.total = job.found + (job.particles - part.end + most - 1) / most % 2;
    checked(Label::search, [&] { backend_.scan(Label::search, part.end - part.first, part); });
  }
}

template <class Backend>
void DeviceOn<Backend>::transfer(const Launch& launch) const {
  const auto pieces = launch.pieces;
  if constexpr (Backend::is_host) {
    const int shares = host_shares(worthwhile_shares(pieces));
    backend_.for_each_share(launch.label, shares, HostTransfer{pieces, shares});
  } else {
    const Piece& last = pieces.back();
    const int count = static_cast<int>(pieces.size());
    const std::int64_t threads = last.first_thread + flat_threads(last);
    if (count == 1 && last.bytes() / last.word_bytes <= backend_.most_threads()) {
      const Index3 extents{last.run_bytes / last.word_bytes, last.extents[0],
                           last.runs() / last.extents[0]};
      checked(launch.label,
              [&] { backend_.for_each(launch.label, extents, MovePiece{last, launch.check}); });
    } else if (count <= max_inline_pieces) {
      MovePieces<InlineTable> kernel{{}, count, launch.check};
      std::copy(pieces.begin(), pieces.end(), kernel.table.pieces);
      for_each(launch.label, threads, kernel);
    } else {
      for_each(launch.label, threads,
               MovePieces<const Piece*>{launch.resident, count, launch.check});
    }
  }
}

template <class Backend>
int DeviceOn<Backend>::search(const Search& job) const {
  if constexpr (Backend::is_host) {
    const int shares = host_shares(job.particles / least_share_particles);
    backend_.for_each_share(Label::search, shares, HostSearch{&job, shares});
    return shares;
  } else {
    with_finder(job, [this, &job](auto finder) { this->template scan<decltype(finder)>(job); });
    return 1;
  }
}

template <class Backend>
void DeviceOn<Backend>::wrap(const Search& job, std::int64_t count) const {
  if constexpr (Backend::is_host) {
    const int shares = host_shares(count / least_share_particles);
    backend_.for_each_share(Label::wrap, shares, HostWrap{&job, count, shares});
  } else if (job.positions.is_double) {
    for_each(Label::wrap, count, WrapFindings<double>{job});
  } else {
    for_each(Label::wrap, count, WrapFindings<float>{job});
  }
}

template <class Backend>
int DeviceOn<Backend>::host_shares([[maybe_unused]] std::int64_t worthwhile) const {
  if constexpr (Backend::is_host) {
    // Asking for the number of threads is not free, so small work does not.
    if (worthwhile > 1)
      return static_cast<int>(
          std::min<std::int64_t>({worthwhile, backend_.threads(), Search::max_shares}));
  }
  return 1;
}

template <class Backend>
void DeviceOn<Backend>::upload(std::byte* to, const std::byte* from_host, std::size_t bytes) const {
  if constexpr (Backend::is_host) {
    std::copy_n(from_host, bytes, to);
  } else {
    backend_.upload(to, from_host, bytes);
  }
}

template <class Backend>
void DeviceOn<Backend>::download(std::byte* to_host, const std::byte* from,
                                 std::size_t bytes) const {
  if constexpr (Backend::is_host) {
    std::copy_n(from, bytes, to_host);
  } else {
    backend_.download(to_host, from, bytes);
  }
}

}  // namespace haloark::detail
