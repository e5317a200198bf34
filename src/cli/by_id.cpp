#include "cli/by_id.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "haloark/core/checksum.hpp"
#include "haloark/io/atomic_file.hpp"
#include "haloark/io/damage.hpp"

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
  Rows(Source& source, const Column& ids) : source_(source), ids_(ids) {}

  void include(const Column& column) {
    if (offsets_.emplace(column.record, bytes_).second) bytes_ += column.entry->element.bytes();
  }
  std::int64_t bytes() const { return bytes_; }
  Elements elements(const std::vector<std::byte>& rows, const Column& column) const {
    return {rows.data() + offsets_.at(column.record), bytes_};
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
        const Descriptor from =
            tile.image(window.read(source_, record, tile), source_.entry(record).element);
        Descriptor to = from;
        to.data = rows.data() + offset;
        to.strides[0] = bytes_;
        copy_on_host(to, from);
      }
      read_numbers(ids_.entry->element, elements(rows, ids_).data, bytes_, ids);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        std::memcpy(&rows[i * bytes_], key_of(ids[i]).data(), sizeof(Key));
        visit(&rows[i * bytes_]);
      }
    });
  }

 private:
  Source& source_;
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
      const Partial name(std::filesystem::temp_directory_path() / "haloark-compare");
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

/// By key, and those with one key by their other bytes.
std::vector<const std::byte*> sorted(const std::vector<std::byte>& rows, std::int64_t row_bytes) {
  std::vector<const std::byte*> order(rows.size() / row_bytes);
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = &rows[i * row_bytes];
  std::ranges::sort(order, [&](auto* x, auto* y) { return std::memcmp(x, y, row_bytes) < 0; });
  return order;
}

/// Gives how many of A's particles found a partner.
std::int64_t compare_bucket(const Rows& a, const std::vector<std::byte>& of_a, const Rows& b,
                            const std::vector<std::byte>& of_b,
                            std::span<Difference* const> columns) {
  const auto xs = sorted(of_a, a.bytes());
  const auto ys = sorted(of_b, b.bytes());
  std::vector<std::byte> paired_a;
  std::vector<std::byte> paired_b;
  std::int64_t pairs = 0;
  const auto compare_pairs = [&] {
    const std::int64_t count = std::ssize(paired_a) / a.bytes();
    for (Difference* const column : columns) {
      if (count > 0)
        column->add(a.elements(paired_a, column->a), b.elements(paired_b, column->b), count);
    }
    pairs += count;
    paired_a.clear();
    paired_b.clear();
  };
  for (auto x = xs.begin(), y = ys.begin(); x != xs.end() && y != ys.end();) {
    const int order = std::memcmp(*x, *y, sizeof(Key));
    if (order == 0) {
      paired_a.insert(paired_a.end(), *x, *x + a.bytes());
      paired_b.insert(paired_b.end(), *y, *y + b.bytes());
    }
    if (order <= 0) ++x;
    if (order >= 0) ++y;
    if (paired_a.size() >= chunk_bytes) compare_pairs();
  }
  compare_pairs();
  return pairs;
}

}  // namespace

void compare_by_id(const Communicator& comm, Source& a, Source& b,
                   std::span<Difference* const> columns, Difference& ids) {
  Rows rows_a(a, ids.a);
  Rows rows_b(b, ids.b);
  for (const Difference* const column : columns) {
    rows_a.include(column->a);
    rows_b.include(column->b);
  }
  const std::int64_t particles = ids.a.entry->box().size();
  const std::int64_t row_bytes = std::max(rows_a.bytes(), rows_b.bytes());
  const std::int64_t buckets = 1 + particles / std::max<std::int64_t>(bucket_bytes / row_bytes, 1);
  const std::int64_t most_bytes = 2 * bucket_bytes + 32 * row_bytes;
  const std::int64_t end = share_start(buckets, comm.size(), comm.rank() + 1);

  std::int64_t pairs = 0;
  read_together(comm, [&] {
    for (std::int64_t first = share_start(buckets, comm.size(), comm.rank()); first < end;
         first += buckets_a_pass) {
      const std::int64_t count = std::min(buckets_a_pass, end - first);
      const Buckets of_a(rows_a, first, count, buckets);
      const Buckets of_b(rows_b, first, count, buckets);
      const auto failure = failure_of([&] {
        for (std::int64_t bucket = 0; bucket < count; ++bucket) {
          pairs += compare_bucket(rows_a, of_a.read(bucket, most_bytes), rows_b,
                                  of_b.read(bucket, most_bytes), columns);
        }
      });
      if (failure) fail("cannot compare \"", ids.a.entry->species, "\": ", *failure);
    }
  });
  const std::int64_t unpaired = particles - reduced(comm, pairs, MPI_SUM);
  if (unpaired > 0) ids.mismatch = concat(unpaired, " of A's ids are not in B");
}

}  // namespace haloark::cli
