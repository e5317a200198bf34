#include "haloark/checkpoint/detail/format2_reader.hpp"

#include <algorithm>
#include <numeric>

#include "haloark/checkpoint/detail/catalogue_json.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/saved_points.hpp"
#include "haloark/plan/detail/tiling.hpp"

namespace haloark::detail {
namespace {

/// What a cache counts for an entry beyond its contents.
constexpr std::size_t entry_weight = 16;

/// Bytes of a file, as a box of all the files.
Box3 extent_in(std::int64_t part, std::uint64_t offset, std::uint64_t bytes) {
  return {{static_cast<std::int64_t>(offset), part, 0},
          {static_cast<std::int64_t>(offset + bytes), part + 1, 1}};
}

bool is_in_grid(const Box3& box, const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.lo[axis] < 0 || box.lo[axis] > box.hi[axis] || box.hi[axis] > grid.cells[axis])
      return false;
  }
  return true;
}

}  // namespace

std::string Format2Reader::read_json(const File& file, const AnyHeader& header) {
  const auto fields = fields_of<Format2Fields>(header);
  require_sound(fields.writers >= 1 && fields.writers <= max_writers &&
                    fields.parts <= max_writers && fields.json_bytes <= max_json_bytes,
                file.name(), "its header is impossible");
  if (fields.part > 0) {
    throw ForeignFile(concat(file.name(), " is part ", fields.part,
                             " of a checkpoint: name the folder that has all of them"));
  }
  check_length(file.size(), fields.file_bytes, file.name());
  require_sound(fields.json_bytes <= fields.file_bytes - header_bytes, file.name(),
                "its header is impossible");
  std::string json(fields.json_bytes, '\0');
  file.read(header_bytes, std::as_writable_bytes(std::span(json)));
  require_sound(fields.json_checksum == checksum(json), file.name(),
                "its list of records fails its checksum");
  return json;
}

Format2Reader::Format2Reader(const std::filesystem::path& path, File file, const AnyHeader& header,
                             std::string_view json)
    : CheckpointReader(path),
      fields_(fields_of<Format2Fields>(header)),
      folder_(std::filesystem::absolute(file.name()).parent_path()),
      index_(std::make_shared<Part>(Part{std::move(file), fields_.file_bytes})),
      layout_(listing() = catalogue_from(json, 2, static_cast<int>(fields_.writers), path),
              json.size()) {
  require_sound(layout_.row_offset(fields_.writers) <= fields_.file_bytes, path,
                "its index is longer than its file");
  if (fields_.parts > 0 && !std::filesystem::is_directory(path))
    throw ForeignFile(
        concat(path, " is the index of a checkpoint: name the folder that has its parts too"));
  for (std::size_t grid = 0; StoredGrid & stored : listing().grids) {
    if (!stored.ranks) stored.list_lazily([this, grid] { return all_blocks(grid); }, path);
    ++grid;
  }
}

template <class T>
std::vector<T> Format2Reader::read_unit(const Part& part, std::uint64_t offset, std::uint64_t count,
                                        const std::string& what) const {
  const std::uint64_t bytes = count * sizeof(T);
  require_sound(offset <= part.bytes && bytes + seal_bytes <= part.bytes - offset, part.file.name(),
                what, " lies beyond its end");
  std::vector<T> unit(count + 1);  // the last takes the seal
  const std::span all = std::as_writable_bytes(std::span(unit)).first(bytes + seal_bytes);
  part.file.read(offset, all);
  const std::uint64_t seal = seal_of(all.first(bytes), fields_.id, offset);
  require_sound(std::ranges::equal(all.last(seal_bytes), std::as_bytes(std::span(&seal, 1))),
                part.file.name(), what, " fails its checksum");
  unit.pop_back();
  return unit;
}

std::shared_ptr<const Format2Reader::Part> Format2Reader::part(std::int64_t number) const {
  if (number == 0) return index_;
  return parts_.get(number, 1, [&] {
    File file = open_part(folder_, static_cast<std::uint32_t>(number));
    const std::string start = file.start(header_bytes);
    const AnyHeader header =
        starts_like_a_checkpoint(start) ? decode_header(start, file.name()) : AnyHeader{};
    const auto own = fields_of<Format2Fields>(header);
    const bool is_ours = header.version == 2 && own.id == fields_.id;
    require_sound(is_ours && own.part == number, path(), file.name().filename().native(),
                  is_ours ? concat(" has the contents of ", part_name(own.part))
                          : " is foreign: it does not come from the same save");
    check_length(file.size(), own.file_bytes, file.name());
    return Part{std::move(file), own.file_bytes};
  });
}

std::shared_ptr<const Format2Reader::Words> Format2Reader::row(int writer) const {
  return rows_.get(writer, layout_.row_words() + entry_weight, [&] {
    const std::string what = "the row of writer " + std::to_string(writer);
    Words words =
        read_unit<std::int64_t>(*index_, layout_.row_offset(writer), layout_.row_words(), what);
    require_sound(std::ranges::min(words) >= 0 && words[IndexLayout::part] <= fields_.parts &&
                      std::cmp_less_equal(words[IndexLayout::pieces], max_pieces),
                  path(), what, " is impossible");
    return words;
  });
}

std::shared_ptr<const PieceTable> Format2Reader::table(int writer) const {
  const Words words = *row(writer);
  return tables_.get(writer, words[IndexLayout::pieces] + entry_weight, [&] {
    const auto own = part(words[IndexLayout::part]);
    std::vector pieces =
        read_unit<StoredPiece>(*own, words[IndexLayout::table_offset], words[IndexLayout::pieces],
                               "the table of writer " + std::to_string(writer));
    for (const StoredPiece& piece : pieces) {
      check_piece(piece, catalogue().entries, own->bytes, own->file.name());
      require_sound(std::cmp_equal(piece.writer, writer), own->file.name(), "the table of writer ",
                    writer, " has another's piece");
    }
    return PieceTable(std::move(pieces));
  });
}

std::shared_ptr<const Format2Reader::Entries> Format2Reader::node(std::size_t grid, int level,
                                                                  std::int64_t number) const {
  const BlockTreeLayout::Node place = layout_.trees[grid].node(level, number);
  return nodes_.get(place.offset, 1, [&] {
    Entries entries =
        read_unit<TreeEntry>(*index_, place.offset, place.entries, "a list of blocks");
    for (const TreeEntry& block : entries) {
      require_sound(is_in_grid(block.box, catalogue().grids[grid].grid) && block.writer >= 0 &&
                        block.writer < fields_.writers,
                    path(), "it lists an impossible block");
    }
    return entries;
  });
}

std::uint64_t Format2Reader::checksum_of_outer_tables(std::uint64_t seed) const {
  for (const int writer : {0, catalogue().writers - 1})
    seed = checksum(std::as_bytes(table(writer)->all()), seed);
  return seed;
}

WriterRanges Format2Reader::ranges(std::size_t record) const {
  const Entry& stored = entry(record);
  const int writers = catalogue().writers;
  WriterRanges ranges(writers, [this, &stored, writers](int writer) {
    if (writer == 0 || writer == writers) return writer == 0 ? 0 : stored.box().size();
    const std::int64_t start = row(writer)->at(IndexLayout::first_list + stored.list);
    require_sound(start <= stored.box().size(), path(), "writer ", writer, " lies beyond \"",
                  stored.name, '"');
    return start;
  });
  if (const StoredGrid* const grid = catalogue().grid_of(stored)) {
    ranges.cells = [this, word = layout_.hull_word(grid - catalogue().grids.data())](int writer) {
      const Words words = *row(writer);
      return Box3{{words[word], words[word + 1], words[word + 2]},
                  {words[word + 3], words[word + 4], words[word + 5]}};
    };
  }
  return ranges;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each level
void Format2Reader::find_blocks(std::size_t grid, int level, std::int64_t number, const Box3& cells,
                                std::vector<int>& writers) const {
  const auto entries = node(grid, level, number);
  for (std::int64_t below = number * BlockTreeLayout::node_entries;
       const TreeEntry& one : *entries) {
    if (meet(one.box, cells)) {
      level == 0 ? writers.push_back(static_cast<int>(one.writer))
                 : find_blocks(grid, level - 1, below, cells, writers);
    }
    ++below;
  }
}

std::vector<Block> Format2Reader::all_blocks(std::size_t grid) const {
  const BlockTreeLayout& tree = layout_.trees[grid];
  Entries all;
  for (std::int64_t leaf = 0; tree.levels() > 0 && leaf < tree.nodes(0); ++leaf) {
    const auto entries = node(grid, 0, leaf);
    all.insert(all.end(), entries->begin(), entries->end());
  }
  std::ranges::sort(all, {},
                    [](const TreeEntry& one) { return std::pair(one.writer, one.number); });
  std::vector<Block> blocks;
  for (const TreeEntry& one : all) {
    const bool is_first = blocks.empty() || blocks.back().rank != one.writer;
    blocks.push_back(
        {static_cast<int>(one.writer), is_first ? 0 : blocks.back().number + 1, one.box});
  }
  return blocks;
}

std::vector<int> Format2Reader::writers_with(std::size_t record, const Box3& box) const {
  const Entry& stored = entry(record);
  if (stored.is_ranged()) return ranges(record).writers_with(box);
  if (stored.kind != RecordKind::field || stored.grid == Entry::no_grid) return {0};
  const StoredGrid& grid = catalogue().grids[stored.grid];
  const int levels = layout_.trees[stored.grid].levels();
  std::vector<int> writers;
  for (const Box3& cells : cells_of_owners(grid.grid, stored, box)) {
    if (levels > 0) find_blocks(stored.grid, levels - 1, 0, cells, writers);
    if (!grid.ranks) continue;
    for (const Block& block : grid.partition().overlapping(cells)) writers.push_back(block.rank);
  }
  return writers;
}

void Format2Reader::for_each_piece(std::size_t record, std::span<const Box3> boxes,
                                   const VisitPiece& visit) {
  std::vector<std::pair<int, std::size_t>> meetings;  // a writer and a box
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (boxes[i].empty()) continue;
    for (const int writer : writers_with(record, boxes[i])) meetings.emplace_back(writer, i);
  }
  std::ranges::sort(meetings);
  meetings.erase(std::ranges::unique(meetings).begin(), meetings.end());
  for (auto next = meetings.begin(); next != meetings.end();) {
    const int writer = next->first;
    std::vector<Box3> own;
    for (; next != meetings.end() && next->first == writer; ++next)
      own.push_back(boxes[next->second]);
    const auto pieces = table(writer);
    const auto file = part(row(writer)->at(IndexLayout::part));
    for (const StoredPiece* const piece : pieces->meeting(record, own)) visit(*piece, file->file);
  }
}

std::vector<std::uint64_t> Format2Reader::verify_share(int rank, int ranks) {
  const auto for_each_own = [&](std::int64_t count, const auto& visit) {
    for (std::int64_t i = share_start(count, ranks, rank); i < share_start(count, ranks, rank + 1);
         ++i)
      visit(i);
  };
  std::vector<Tiling> tilings;
  for (const Entry& stored : catalogue().entries)
    tilings.emplace_back(rank == 0 ? stored.box() : Box3{});
  Tiling& files = tilings.emplace_back(Box3{});
  for_each_own(fields_.parts + 1, [&](std::int64_t number) {
    const std::uint64_t offset = number == 0 ? layout_.row_offset(fields_.writers) : header_bytes;
    files.extend(extent_in(number, offset, part(number)->bytes - offset));
  });
  for (std::size_t grid = 0; grid < layout_.trees.size(); ++grid) {
    for (int level = 0; level < layout_.trees[grid].levels(); ++level) {
      for_each_own(layout_.trees[grid].nodes(level),
                   [&](std::int64_t number) { node(grid, level, number); });
    }
  }
  for_each_own(fields_.writers, [&](std::int64_t writer) {
    const Words words = *row(static_cast<int>(writer));
    const auto pieces = table(static_cast<int>(writer));
    const std::int64_t number = words[IndexLayout::part];
    files.add(extent_in(number, words[IndexLayout::table_offset],
                        pieces->all().size_bytes() + seal_bytes));
    for (const StoredPiece& piece : pieces->all()) {
      verify_piece(piece, part(number)->file);
      tilings[piece.record].add(piece.box);
      files.add(extent_in(number, piece.offset, piece.bytes));
    }
  });
  std::vector<std::uint64_t> balances(tilings.size());
  std::ranges::transform(tilings, balances.begin(), &Tiling::balance);
  return balances;
}

void Format2Reader::verify(const Communicator& comm) {
  std::vector<std::uint64_t> balances;
  read_collectively(comm, [&] { balances = verify_share(comm.rank(), comm.size()); });
  reduce(comm, balances, MPI_SUM);
  for (std::size_t record = 0; const Entry& stored : catalogue().entries) {
    require_sound(balances[record++] == 0 || stored.has_gaps, path(), "the pieces of \"",
                  stored.name, "\" overlap or leave a gap");
  }
  require_sound(balances.back() == 0, path(), "its pieces do not fill it");
}

}  // namespace haloark::detail
