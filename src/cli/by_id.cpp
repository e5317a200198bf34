#include "cli/by_id.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/atomic_file.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::cli {
namespace {

// Particles are dealt by a hash of their id into buckets that can be sorted in memory.
constexpr std::int64_t bucket_bytes = 12 << 20;
constexpr std::int64_t buckets_a_pass = 512;
constexpr std::size_t chunk_bytes = 32 << 10;

/// An id of any type, as bytes that are equal just if the numbers are.
using Key = std::array<double, 2>;

Key key_of(Wide id) {
  const auto rounded = static_cast<double>(id);
  return {rounded + 0.0, id == rounded || id != id ? 0.0 : static_cast<double>(id - rounded)};
}

/// One file's particles as rows: the key, and then an element of each record that is compared.
class Rows {
 public:
  Rows(FileReader& reader, const Column& ids) : reader_(reader), ids_(ids) {}

  void include(const Column& column) {
    if (offsets_.emplace(column.record, bytes_).second) bytes_ += column.entry->element.bytes();
  }
  std::int64_t bytes() const { return bytes_; }
  Elements elements(const std::byte* rows, const Column& column) const {
    return {rows + offsets_.at(column.record), bytes_};
  }

  /// Reads all of them.
  void for_each(const std::function<void(const std::byte*)>& visit) const {
    std::vector<std::byte> rows;
    std::vector<Wide> ids;
    Window window;
    for_each_slab({ids_.entry->box()}, window_bytes / 2 / bytes_, [&](const Tile& tile) {
      rows.resize(tile.box.size() * bytes_);
      ids.resize(tile.box.size());
      for (const auto& [record, offset] : offsets_) {
        const StridedArray from =
            tile.array(window.read(reader_, record, tile), reader_.entry(record).element);
        StridedArray to = from;
        to.data = rows.data() + offset;
        to.strides[0] = bytes_;
        copy_on_host(to, from);
      }
      read_numbers(ids_.entry->element, elements(rows.data(), ids_).data, bytes_, ids);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        std::memcpy(&rows[i * bytes_], key_of(ids[i]).data(), sizeof(Key));
        visit(&rows[i * bytes_]);
      }
    });
  }

 private:
  FileReader& reader_;
  Column ids_;
  std::map<std::size_t, std::int64_t> offsets_;  // by record
  std::int64_t bytes_ = sizeof(Key);
};

/// The rows of some buckets, in a file that has no name.
class Buckets {
 public:
  /// Takes those from number `first` on, of `all`.
  Buckets(const Rows& rows, std::int64_t first, std::int64_t count, std::int64_t all)
      : chunks_(count) {
    {
      const TemporaryName name(std::filesystem::temp_directory_path() / "haloark-compare");
      file_ = File(name.path(), File::Mode::scratch, name.path());
    }
    std::vector<std::vector<std::byte>> waiting(count);
    rows.for_each([&](const std::byte* row) {
      const auto bucket = static_cast<std::int64_t>(checksum({row, sizeof(Key)}) % all) - first;
      if (bucket < 0 || bucket >= count) return;
      std::vector<std::byte>& chunk = waiting[bucket];
      chunk.reserve(chunk_bytes);
      chunk.insert(chunk.end(), row, row + rows.bytes());
      if (chunk.size() + rows.bytes() > chunk_bytes) spill(bucket, chunk);
    });
    for (std::int64_t bucket = 0; bucket < count; ++bucket) spill(bucket, waiting[bucket]);
  }

  std::vector<std::byte> read(std::int64_t bucket, std::int64_t most_bytes) const {
    std::int64_t bytes = 0;
    for (const Chunk& chunk : chunks_[bucket]) bytes += static_cast<std::int64_t>(chunk.bytes);
    if (bytes > most_bytes) fail("its ids repeat too often to pair the particles by them");
    std::vector<std::byte> rows(bytes);
    for (std::byte* to = rows.data(); const Chunk& chunk : chunks_[bucket]) {
      file_.read(chunk.offset, {to, chunk.bytes});
      to += chunk.bytes;
    }
    return rows;
  }

 private:
  struct Chunk {
    std::uint64_t offset;
    std::size_t bytes;
  };

  void spill(std::int64_t bucket, std::vector<std::byte>& chunk) {
    file_.write(end_, chunk);
    chunks_[bucket].push_back({end_, chunk.size()});
    end_ += chunk.size();
    chunk.clear();
    if (chunk.capacity() > chunk_bytes) chunk.shrink_to_fit();
  }

  File file_;
  std::uint64_t end_ = 0;
  std::vector<std::vector<Chunk>> chunks_;
};

int compare_keys(const std::byte* x, const std::byte* y) { return std::memcmp(x, y, sizeof(Key)); }

/// One file's rows of a bucket, by key. Those with one key go by their values, not by their bytes,
/// so that the order is the same whatever the types, and mostly survives rounding.
class SortedRows {
 public:
  SortedRows(const Rows& rows, std::vector<std::byte> bytes, std::span<Difference* const> columns,
             Column Difference::* side)
      : rows_(rows), bytes_(std::move(bytes)), side_(side), order_(bytes_.size() / rows.bytes()) {
    for (std::size_t i = 0; i < order_.size(); ++i) order_[i] = &bytes_[i * rows.bytes()];
    std::ranges::sort(order_, [&](const std::byte* x, const std::byte* y) {
      int order = compare_keys(x, y);
      for (std::size_t i = 0; i < columns.size() && order == 0; ++i)
        order = compare_values(*columns[i], x, y);
      return order < 0;
    });
  }

  std::size_t size() const { return order_.size(); }
  const std::byte* operator[](std::size_t i) const { return order_[i]; }
  bool shares_its_key(std::size_t i) const {
    return (i > 0 && compare_keys(order_[i - 1], order_[i]) == 0) ||
           (i + 1 < size() && compare_keys(order_[i], order_[i + 1]) == 0);
  }

 private:
  /// NaN comes last.
  int compare_values(const Difference& difference, const std::byte* x, const std::byte* y) const {
    const Column& column = difference.*side_;
    const auto element = [&](const std::byte* row) { return rows_.elements(row, column).data; };
    if (!column.is_numeric())
      return std::memcmp(element(x), element(y), column.entry->element.bytes());
    const auto place = [&](const std::byte* row) {
      Wide number = 0;
      read_numbers(column.entry->element, element(row) + column.offset(), 0, {&number, 1});
      if (side_ == &Difference::b) number = difference.in_unit_of_a(number);
      return std::pair<bool, Wide>(std::isnan(number), std::isnan(number) ? 0 : number);
    };
    const auto first = place(x);
    const auto second = place(y);
    if (first == second) return 0;
    return first < second ? -1 : 1;
  }

  const Rows& rows_;
  std::vector<std::byte> bytes_;
  Column Difference::* side_;
  std::vector<const std::byte*> order_;
};

/// Gathers pairs of rows, and compares them a chunk at a time.
class PairedRows {
 public:
  PairedRows(const Rows& a, const Rows& b, std::span<Difference* const> columns, Match match)
      : a_(a), b_(b), columns_(columns), match_(match) {}

  void add(const std::byte* x, const std::byte* y) {
    of_a_.insert(of_a_.end(), x, x + a_.bytes());
    of_b_.insert(of_b_.end(), y, y + b_.bytes());
    if (std::max(of_a_.size(), of_b_.size()) >= chunk_bytes) flush();
  }

  /// Gives the number of all pairs so far.
  std::int64_t flush() {
    const std::int64_t count = std::ssize(of_a_) / a_.bytes();
    if (count == 0) return pairs_;
    for (Difference* const column : columns_) {
      column->add(a_.elements(of_a_.data(), column->a), b_.elements(of_b_.data(), column->b), count,
                  match_);
    }
    of_a_.clear();
    of_b_.clear();
    return pairs_ += count;
  }

 private:
  const Rows& a_;
  const Rows& b_;
  std::span<Difference* const> columns_;
  Match match_;
  std::vector<std::byte> of_a_;
  std::vector<std::byte> of_b_;
  std::int64_t pairs_ = 0;
};

void pair_rows(const SortedRows& xs, const SortedRows& ys, PairedRows& certain,
               PairedRows& guessed) {
  for (std::size_t i = 0, j = 0; i < xs.size() && j < ys.size();) {
    const int order = compare_keys(xs[i], ys[j]);
    if (order == 0)
      (xs.shares_its_key(i) || ys.shares_its_key(j) ? guessed : certain).add(xs[i], ys[j]);
    if (order <= 0) ++i;
    if (order >= 0) ++j;
  }
}

}  // namespace

Pairing compare_by_id(const Communicator& comm, FileReader& a, FileReader& b,
                      std::span<Difference* const> columns, const Difference& ids) {
  Rows rows_a(a, ids.a);
  Rows rows_b(b, ids.b);
  rows_a.include(ids.a);
  rows_b.include(ids.b);
  for (const Difference* const column : columns) {
    rows_a.include(column->a);
    rows_b.include(column->b);
  }
  const std::int64_t particles = ids.a.entry->box().size();
  const std::int64_t row_bytes = std::max(rows_a.bytes(), rows_b.bytes());
  const std::int64_t buckets = 1 + particles / std::max<std::int64_t>(bucket_bytes / row_bytes, 1);
  const std::int64_t most_bytes = 2 * bucket_bytes + 32 * row_bytes;
  const std::int64_t end = share_start(buckets, comm.size(), comm.rank() + 1);

  PairedRows certain(rows_a, rows_b, columns, Match::certain);
  PairedRows guessed(rows_a, rows_b, columns, Match::guessed);
  read_collectively(comm, [&] {
    for (std::int64_t first = share_start(buckets, comm.size(), comm.rank()); first < end;
         first += buckets_a_pass) {
      const std::int64_t count = std::min(buckets_a_pass, end - first);
      const Buckets of_a(rows_a, first, count, buckets);
      const Buckets of_b(rows_b, first, count, buckets);
      const auto failure = failure_of([&] {
        for (std::int64_t bucket = 0; bucket < count; ++bucket) {
          pair_rows(SortedRows(rows_a, of_a.read(bucket, most_bytes), columns, &Difference::a),
                    SortedRows(rows_b, of_b.read(bucket, most_bytes), columns, &Difference::b),
                    certain, guessed);
        }
      });
      if (failure) fail("cannot compare \"", ids.a.entry->species, "\": ", *failure);
    }
  });
  const std::int64_t known = reduced(comm, certain.flush(), MPI_SUM);
  const std::int64_t guesses = reduced(comm, guessed.flush(), MPI_SUM);
  combine_over_ranks(comm, columns);
  return {.unpaired = particles - known - guesses, .guessed = guesses};
}

}  // namespace haloark::cli
