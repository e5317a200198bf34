#include "haloark/io/detail/writer_ranges.hpp"

#include <algorithm>
#include <memory>

#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::detail {

WriterRanges::WriterRanges(std::vector<std::int64_t> starts)
    : writers_(static_cast<int>(starts.size()) - 1),
      start_([all = std::make_shared<std::vector<std::int64_t>>(std::move(starts))](int writer) {
        return (*all)[writer];
      }) {}

Box3 WriterRanges::range(int first, int end) const {
  const std::int64_t start = start_(first);
  const std::int64_t count = start_(end) - start;
  if (count < 0) throw CorruptFile(concat("the range of writer ", first, " ends before it starts"));
  return range_box(start, count);
}

/// Steps away from the guess double, so a good guess takes few lookups and a bad one a logarithm.
int WriterRanges::writer_with(std::int64_t row, int guess) const {
  int below = guess;  // starts at the row or before it
  int above = guess + 1;
  for (int step = 1; below > 0 && start_(below) > row; step *= 2)
    above = std::exchange(below, std::max(below - step, 0));
  for (int step = 1; above < writers_ && start_(above) <= row; step *= 2)
    below = std::exchange(above, std::min(above + step, writers_));
  while (above - below > 1) {
    const int middle = below + (above - below) / 2;
    (start_(middle) <= row ? below : above) = middle;
  }
  return below;
}

std::vector<int> WriterRanges::writers_with(const Box3& rows) const {
  std::vector<int> found;
  if (rows.empty()) return found;
  int guess = static_cast<int>(static_cast<long double>(rows.lo[0]) * writers_ / total());
  for (std::int64_t row = rows.lo[0]; row < rows.hi[0] && guess < writers_;) {
    found.push_back(writer_with(row, guess));
    guess = found.back() + 1;
    row = start_(guess);
  }
  return found;
}

bool operator==(const WriterRanges& a, const WriterRanges& b) {
  bool is_same = a.writers() == b.writers();
  for (int writer = 0; is_same && writer < a.writers(); ++writer)
    is_same = a.range(writer) == b.range(writer);
  return is_same;
}

}  // namespace haloark::detail
