#include "haloark/checkpoint/format.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <nlohmann/json.hpp>
#include <span>

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/plan/grid.hpp"

namespace haloark::detail {
namespace {

using Json = nlohmann::json;

constexpr std::array kind_names{"value", "text", "field", "particles"};

std::uint64_t checksum_of(std::string_view bytes) {
  return checksum(std::as_bytes(std::span(bytes)));
}

std::uint64_t checksum_of(const FileHeader& header) {
  return checksum(
      std::as_bytes(std::span(&header, 1)).first(offsetof(FileHeader, header_checksum)));
}

template <class... Parts>
void require(bool holds, const Parts&... cause) {
  if (!holds) fail("is damaged: ", cause...);
}

ElementType scalar_named(const std::string& name) {
  for (const ElementType& type :
       {ElementType{}, element_type<bool>(), element_type<std::int8_t>(),
        element_type<std::int16_t>(), element_type<std::int32_t>(), element_type<std::int64_t>(),
        element_type<std::uint8_t>(), element_type<std::uint16_t>(), element_type<std::uint32_t>(),
        element_type<std::uint64_t>(), element_type<float>(), element_type<double>(),
        element_type<long double>()}) {
    if (scalar_name(type) == name) return type;
  }
  fail("has a record of the unknown type \"", name, '"');
}

std::int64_t count_in(const Json& number, std::int64_t limit) {
  require(number.is_number_unsigned() &&
              number.get<std::uint64_t>() <= static_cast<std::uint64_t>(limit),
          "a record has an impossible size");
  return number.get<std::int64_t>();
}

Entry decode_entry(const Json& record) {
  Entry entry;
  entry.name = record.at("name").get<std::string>();
  // A later writer may add keys. Those that a reader must understand are listed here.
  if (record.contains("requires") && !record.at("requires").empty()) {
    fail("needs a newer haloark for its record \"", entry.name, '"');
  }
  const auto kind = std::ranges::find(kind_names, record.at("kind").get<std::string>());
  require(kind != kind_names.end(), "the record \"", entry.name, "\" is of an unknown kind");
  entry.kind = static_cast<Kind>(kind - kind_names.begin());
  entry.element = scalar_named(record.at("type").get<std::string>());
  entry.element.components = static_cast<std::uint32_t>(
      count_in(record.at("components"), max_piece_bytes / entry.element.scalar_bytes));

  std::int64_t room = 8 * max_cells;
  for (const Json& extent : record.at("shape")) {
    entry.shape.push_back(count_in(extent, room));
    room /= std::max<std::int64_t>(entry.shape.back(), 1);
  }
  const int least_axes = entry.kind == Kind::value ? 0 : 1;
  const int most_axes = entry.kind == Kind::field ? 3 : 1;
  require(entry.element.components > 0 && entry.axes() >= least_axes && entry.axes() <= most_axes,
          "the record \"", entry.name, "\" has an impossible shape");
  for (int axis = 0; entry.kind == Kind::field && axis < entry.axes(); ++axis) {
    entry.centring.nodal[axis] = record.at("nodal").at(axis).get<bool>();
  }
  return entry;
}

/// The pieces fill the file without a gap and add up to their records, so no record can claim more
/// memory than the file has bytes.
void check_pieces(const Directory& directory, const FileHeader& header) {
  std::vector<std::int64_t> cells(directory.entries.size());
  std::uint64_t offset = sizeof(FileHeader);
  for (const StoredPiece& piece : directory.pieces) {
    require(piece.record < directory.entries.size() && piece.writer < header.writers &&
                piece.part_file == 0 && piece.first_fastest <= 1 && piece.offset == offset &&
                piece.bytes <= max_piece_bytes,
            "the piece at byte ", offset, " is listed wrongly");
    const Entry& entry = directory.entries[piece.record];
    require(intersection(piece.box, entry.box()) == piece.box && !piece.box.empty() &&
                piece.box.size() <= max_piece_bytes &&
                piece.box.size() * entry.element.bytes() == static_cast<std::int64_t>(piece.bytes),
            "a piece does not fit the record \"", entry.name, '"');
    cells[piece.record] += piece.box.size();
    offset += piece.bytes;
  }
  require(offset == header.directory_offset, "its pieces do not fill it");
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Entry& entry = directory.entries[i];
    require(cells[i] == entry.box().size(), "the record \"", entry.name, "\" is incomplete");
  }
}

}  // namespace

void check_name(const std::string& name) {
  if (name.empty() || name.size() > max_name_bytes) {
    fail("a record's name must have 1 to ", max_name_bytes, " bytes, not ", name.size());
  }
  try {
    static_cast<void>(Json(name).dump());
  } catch (const Json::exception&) {
    fail("the record name ", Json(name).dump(-1, ' ', true, Json::error_handler_t::replace),
         " is not UTF-8");
  }
}

EncodedDirectory encode(const Directory& directory) {
  Json records = Json::array();
  for (const Entry& entry : directory.entries) {
    records.push_back({{"name", entry.name},
                       {"kind", kind_names[static_cast<std::size_t>(entry.kind)]},
                       {"type", scalar_name(entry.element)},
                       {"components", entry.element.components},
                       {"shape", entry.shape}});
    const bool* const nodal = entry.centring.nodal.begin();
    if (entry.kind == Kind::field)
      records.back()["nodal"] = std::vector(nodal, nodal + entry.axes());
  }
  const std::string json = Json{{"records", records}}.dump();
  const auto& pieces = directory.pieces;

  EncodedDirectory encoded;
  encoded.bytes.assign(reinterpret_cast<const char*>(pieces.data()),
                       std::span(pieces).size_bytes());
  encoded.bytes += json;
  FileHeader& header = encoded.header;
  header.writers = directory.writers;
  header.directory_offset =
      pieces.empty() ? sizeof header : pieces.back().offset + pieces.back().bytes;
  header.pieces = pieces.size();
  header.json_bytes = json.size();
  header.directory_checksum = checksum_of(encoded.bytes);
  header.header_checksum = checksum_of(header);
  return encoded;
}

FileHeader decode_header(std::string_view bytes, std::uint64_t file_bytes) {
  FileHeader header{.magic = 0};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.magic != FileHeader::expected_magic) fail("is not a haloark checkpoint");
  if (bytes.size() < sizeof header) fail("is cut short: it has only ", file_bytes, " bytes");
  require(header.header_checksum == checksum_of(header), "its header fails its checksum");
  if (header.version != format_version) {
    fail("has format ", header.version, ", and this haloark reads format ", format_version);
  }
  constexpr std::uint64_t sane = std::uint64_t{1} << 56U;
  require(header.writers >= 1 && header.writers <= INT_MAX && header.pieces < sane &&
              header.json_bytes < sane && header.directory_offset >> 6U < sane,
          "its header is impossible");
  const std::uint64_t expected =
      header.directory_offset + header.pieces * sizeof(StoredPiece) + header.json_bytes;
  if (file_bytes != expected) {
    fail(file_bytes < expected ? "is cut short" : "is damaged", ": it has ", file_bytes,
         " bytes and should have ", expected);
  }
  return header;
}

Directory decode_directory(const FileHeader& header, std::string_view bytes) {
  require(header.directory_checksum == checksum_of(bytes), "its directory fails its checksum");
  Directory directory;
  directory.writers = static_cast<int>(header.writers);
  directory.pieces.resize(header.pieces);
  const std::size_t table_bytes = header.pieces * sizeof(StoredPiece);
  bytes.copy(reinterpret_cast<char*>(directory.pieces.data()), table_bytes);
  try {
    const Json json = Json::parse(bytes.substr(table_bytes));
    for (const Json& record : json.at("records")) directory.entries.push_back(decode_entry(record));
  } catch (const Json::exception& error) {
    require(false, error.what());
  }
  check_pieces(directory, header);
  return directory;
}

}  // namespace haloark::detail
