#include "haloark/archive/detail/recording.hpp"

#include <algorithm>

namespace haloark::detail {

std::span<ArchiveCore> Recording::begin(Direction direction,
                                        std::span<const ArchiveCore> archives) {
  complete_ = false;
  direction_ = direction;
  entries_.clear();
  archives_.clear();
  for (const ArchiveCore& archive : archives)
    archives_.emplace_back(direction, archive.data(), archive.capacity());
  return archives_;
}

void Recording::end(const Executor& executor) {
  // Sorting follows the fields' memory. The terms of a sum share their address, and stay in order.
  std::vector<std::pair<const std::byte*, std::size_t>> order;
  order.reserve(entries_.size());
  for (const auto& [copy, archive] : entries_)
    order.emplace_back(direction_ == Direction::pack ? copy.from : copy.to, order.size());
  std::ranges::sort(order);
  const auto entry = [&](std::size_t i) -> const auto& { return entries_[order[i].second]; };
  const auto is_alone = [&](std::size_t i) {
    return i < order.size() && entry(i).first.earlier_terms == 0 &&
           (i + 1 == order.size() || entry(i + 1).first.earlier_terms == 0);
  };

  batch_.clear();
  batch_.reserve(order.size());
  archive_of_.clear();
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto& [copy, archive] = entry(i);
    if (copy.bytes() == 0) continue;
    const bool may_pair =
        executor.is_host() && is_alone(i) && is_alone(i + 1) && entry(i + 1).second == archive;
    const auto both = may_pair ? interleaved(copy, entry(i + 1).first) : std::nullopt;
    batch_.add(both ? *both : copy);
    archive_of_.push_back(archive);
    if (both) ++i;
  }
  entries_ = decltype(entries_)();
  batch_.prepare(executor);
  complete_ = true;
}

void Recording::replay(const Executor& executor, Label label, std::span<ArchiveCore> archives) {
  if (!std::ranges::equal(archives, archives_, {}, &ArchiveCore::data, &ArchiveCore::data))
    follow(archives);
  for (std::size_t i = 0; i < archives.size(); ++i)
    archives[i].advance(direction_, archives_[i].cursor(direction_));
  batch_.run(executor, label);
}

void Recording::follow(std::span<const ArchiveCore> archives) {
  for (std::size_t i = 0; StridedCopy & copy : batch_.edit()) {
    const int archive = archive_of_[i++];
    if (archive == no_archive) continue;
    const std::byte* const before = archives_[archive].data();
    if (direction_ == Direction::pack) {
      copy.to = archives[archive].data() + (copy.to - before);
    } else {
      copy.from = archives[archive].data() + (copy.from - before);
    }
  }
  for (std::size_t i = 0; i < archives.size(); ++i) {
    const std::size_t recorded = archives_[i].cursor(direction_);
    archives_[i] = {direction_, archives[i].data(), recorded};
    archives_[i].seek(direction_, recorded);
  }
}

}  // namespace haloark::detail
