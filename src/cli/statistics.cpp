#include "cli/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::cli {
namespace {

void add(Statistics& statistics, std::span<const Wide> numbers, Wide weight) {
  Statistics batch = statistics;
  batch.sum = batch.finite_squares = 0;  // summing by batches keeps the rounding small
  for (const Wide number : numbers) {
    if (number < batch.least) batch.least = number;
    if (number > batch.greatest) batch.greatest = number;
    batch.sum += number;
    if (std::isfinite(number)) batch.finite_squares += number * number;
  }
  statistics = {batch.least, batch.greatest, statistics.sum + weight * batch.sum,
                statistics.finite_squares + weight * batch.finite_squares,
                statistics.count + weight * numbers.size()};
}

void combine_over_ranks(const Communicator& comm, std::vector<Statistics>& all) {
  std::vector<Wide> bounds;
  std::vector<Wide> sums;
  for (const Statistics& own : all) {
    bounds.insert(bounds.end(), {-own.least, own.greatest});
    sums.insert(sums.end(), {own.sum, own.finite_squares, own.count});
  }
  reduce(comm, bounds, MPI_MAX);
  reduce(comm, sums, MPI_SUM);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = {-bounds[2 * i], bounds[2 * i + 1], sums[3 * i], sums[3 * i + 1], sums[3 * i + 2]};
  }
}

}  // namespace

std::vector<Statistics> statistics_of(const Communicator& comm, FileReader& reader,
                                      std::size_t record) {
  const Entry& entry = reader.entry(record);
  const std::int64_t stride = entry.element.bytes();
  const std::vector<Column> columns = columns_of(reader, record);
  std::vector<Statistics> all(columns.size());
  const auto add_elements = [&](const std::byte* elements, std::int64_t count, Wide weight) {
    std::array<Wide, batch_size> batch;
    for (std::int64_t done = 0; done < count && columns.front().is_numeric(); done += batch_size) {
      const auto numbers = std::span(batch).first(std::min(batch_size, count - done));
      for (const Column& column : columns) {
        read_numbers(entry.element, elements + done * stride + column.offset(), stride, numbers);
        add(all[column.component], numbers, weight);
      }
    }
  };
  if (!entry.constant.empty() && !entry.box().empty()) {
    add_elements(entry.constant.data(), 1, entry.box().size());
    return all;
  }
  read_collectively(comm, [&] {
    Window window;
    for_each_window(comm, reader.catalogue(), entry, stride, [&](const Tile& tile) {
      add_elements(window.read(reader, record, tile), tile.box.size(), 1);
    });
  });
  combine_over_ranks(comm, all);
  const Wide unwritten = entry.box().size() - all.front().count;
  if (!entry.background.empty() && unwritten > 0)
    add_elements(entry.background.data(), 1, unwritten);
  return all;
}

}  // namespace haloark::cli
