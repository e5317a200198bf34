#include "haloark/particles/detail/permutation.hpp"

#include <algorithm>

#include "haloark/particles/detail/host_search.hpp"

namespace haloark::detail {

Permutation::Permutation(const Executor& executor, std::span<const Attribute> attributes,
                         std::int64_t count, std::size_t first_shared, bool view_by_view)
    : executor_(executor),
      count_(count),
      in_thread_(executor.is_host() && executor.shares(count / least_share_particles) == 1) {
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    if (i == 0 || ((view_by_view || in_thread_) && i <= first_shared)) groups_.emplace_back();
    groups_.back().arrays.push_back(rows(attributes[i].view().describe(), 0, count));
  }
}

std::size_t Permutation::Group::bytes(std::int64_t rows) const {
  std::size_t sum = 0;
  for (const StridedArray& array : arrays) sum += round_up(rows * array.row_bytes(), 16);
  return sum;
}

template <class Take>
void Permutation::Group::transfer(Direction direction, std::byte* data, const Selection& rows,
                                  const Take& take) const {
  ArchiveCore archive(direction, data, bytes(rows.size()));
  for (const StridedArray& array : arrays) {
    const bool by_columns = array.rank > 1 && array.strides[0] < array.strides[1];
    const StridedCopy copy =
        archive.transfer(direction, array, rows, {by_columns ? first_fastest : last_fastest});
    archive.seek(direction, round_up(archive.cursor(direction), 16));
    if (copy.bytes() > 0) take(copy);
  }
}

std::size_t Permutation::scratch_bytes() const {
  std::size_t most = 0;
  for (const Group& group : groups_) most = std::max(most, group.bytes(count_));
  return most;
}

void Permutation::prepare(const std::uint32_t* order, std::byte* scratch) {
  order_ = order;
  scratch_ = scratch;
  if (in_thread_) return;
  for (Group& group : groups_) {
    group.transfer(Direction::pack, scratch, IndexList::of(order, count_),
                   [&](const StridedCopy& copy) { group.gather.add(copy); });
    group.transfer(Direction::unpack, scratch, Selection::rows(0, count_),
                   [&](const StridedCopy& copy) { group.copy_back.add(copy); });
    group.gather.prepare(executor_);
    group.copy_back.prepare(executor_);
  }
}

void Permutation::run() {
  if (in_thread_)
    return executor_.for_each_share(Label::sort, 1, [this](int /*share*/) { run_in_thread(); });
  for (Group& group : groups_) {
    group.gather.run(executor_, Label::pack);
    group.copy_back.run(executor_, Label::unpack);
  }
}

// Particles that were sorted lately move only a little way. So one thread takes them in stretches
// that stay in cache, and writes each back once it has read the next. The few that would be
// overwritten before their turn are set aside.
void Permutation::run_in_thread() const {
  constexpr std::int64_t usual_stretch = 8192;
  std::int64_t stretch = count_ >= 4 * usual_stretch ? usual_stretch : count_;
  std::vector<std::uint32_t> far_from;
  std::vector<std::uint32_t> far_to;
  for (std::int64_t first = 2 * stretch; first < count_ && stretch < count_; first += stretch) {
    const auto is_far = [least = static_cast<std::uint32_t>(first - stretch)](std::uint32_t row) {
      return row < least;
    };
    const std::uint32_t* const end = order_ + std::min(first + stretch, count_);
    for (const std::uint32_t* row = order_ + first; (row = std::find_if(row, end, is_far)) != end;
         ++row) {
      far_from.push_back(*row);
      far_to.push_back(static_cast<std::uint32_t>(row - order_));
    }
    if (std::ssize(far_to) > count_ / 8) stretch = count_;
  }
  const std::int64_t far = stretch < count_ ? std::ssize(far_to) : 0;

  const auto move = [](const StridedCopy& copy) { move_on_host({&copy, 1}, 0, 1); };
  for (const Group& group : groups_) {
    const auto part = [&](std::int64_t first) {
      return scratch_ + group.bytes(far) + first / stretch % 2 * group.bytes(stretch);
    };
    const auto length = [&](std::int64_t first) { return std::min(stretch, count_ - first); };
    group.transfer(Direction::pack, scratch_, IndexList::of(far_from.data(), far), move);
    for (std::int64_t first = 0; first < count_ + stretch; first += stretch) {
      const std::int64_t last = first - stretch;
      if (first < count_)
        group.transfer(Direction::pack, part(first), IndexList::of(order_ + first, length(first)),
                       move);
      if (last >= 0)
        group.transfer(Direction::unpack, part(last), Selection::rows(last, length(last)), move);
    }
    group.transfer(Direction::unpack, scratch_, IndexList::of(far_to.data(), far), move);
  }
}

}  // namespace haloark::detail
