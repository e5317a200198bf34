#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/progress.hpp"
#include "cli/statistics.hpp"
#include "cli/table.hpp"
#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/detail/checkpoint_reader.hpp"
#include "haloark/checkpoint/detail/part_files.hpp"
#include "haloark/checkpoint/detail/recovery.hpp"
#include "haloark/checkpoint/series.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::cli {
namespace {

using Json = nlohmann::ordered_json;

/// Integers stay exact as long as they fit 64 bits.
Json json_of(Wide number, const ElementType& type) {
  if (type.number != Number::floating) {
    if (number >= 0 && number < 0x1p64L) return static_cast<std::uint64_t>(number);
    if (number < 0 && number >= -0x1p63L) return static_cast<std::int64_t>(number);
  }
  return static_cast<double>(number);
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json describe(const Column& column, const Statistics& statistics) {
  const Entry& entry = *column.entry;
  const ElementType& type = entry.element;
  Json record{{"name", column.name()},
              {"type", column.is_numeric() ? scalar_name(type) : type_name(type)},
              {"shape", entry.listed_shape()},
              {"min", nullptr},
              {"max", nullptr},
              {"sum", nullptr}};
  if (column.is_numeric()) record["sum"] = json_of(statistics.sum, type);
  if (statistics.least <= statistics.greatest) {
    record["min"] = json_of(statistics.least, type);
    record["max"] = json_of(statistics.greatest, type);
  }
  if (entry.kind == RecordKind::text) record["type"] = "text";
  return record;
}

/// Complex numbers have no order.
Json describe_complex(const Entry& entry, const std::vector<Statistics>& parts) {
  return {{"name", entry.name},
          {"type", concat("complex", 8 * entry.element.bytes())},
          {"shape", entry.listed_shape()},
          {"min", nullptr},
          {"max", nullptr},
          {"sum", {json_of(parts[0].sum, entry.element), json_of(parts[1].sum, entry.element)}}};
}

std::string short_text(const Communicator& comm, FileReader& reader, std::size_t record) {
  std::string text(reader.entry(record).box().size(), '\0');
  read_collectively(comm, [&] {
    reader.read_into(record, {reader.entry(record).box()},
                     reinterpret_cast<std::byte*>(text.data()));
  });
  return text;
}

/// JSON has no infinity or NaN, and a table has.
std::string cell_of(const Json& number) {
  if (number.is_null()) return "-";
  const bool is_special = number.is_number_float() && !std::isfinite(number.get<double>());
  return is_special ? concat(number.get<double>()) : number.dump();
}

void print_table(const Json& records) {
  Table table{{"record", "type", "shape", "minimum", "maximum", "sum"}};
  for (const Json& record : records) {
    const auto shape = record["shape"].get<std::vector<std::int64_t>>();
    auto& row = table.emplace_back(std::vector<std::string>{
        record["name"], record["type"],
        shape.empty() ? "-" : shape_text(shape, static_cast<int>(shape.size()))});
    if (record.contains("text")) {
      row.push_back(text_of(record["text"]));
    } else {
      for (const char* key : {"min", "max", "sum"}) row.push_back(cell_of(record[key]));
    }
  }
  print(table);
}

}  // namespace

void inspect(const Communicator& comm, const Options& options) {
  constexpr std::int64_t longest_text_shown = 200;
  const std::shared_ptr<FileReader> reader = open(comm, options, 0).reader;
  Json records = Json::array();
  for (std::size_t record = 0; record < reader->catalogue().entries.size(); ++record) {
    std::vector<Column> columns = columns_of(*reader, record);
    std::erase_if(columns, [&](const Column& column) { return !options.selects(column.name()); });
    if (columns.empty()) continue;
    const std::vector<Statistics> statistics = statistics_of(comm, *reader, record);
    const Entry& entry = reader->entry(record);
    if (entry.is_complex() && columns.size() == 2) {
      records.push_back(describe_complex(entry, statistics));
      continue;
    }
    for (const Column& column : columns) {
      records.push_back(describe(column, statistics[column.component]));
    }
    if (entry.kind == RecordKind::text && entry.box().size() <= longest_text_shown) {
      records.back()["text"] = short_text(comm, *reader, record);
    }
  }
  for (const std::string& name : reader->catalogue().passed_over) {
    if (comm.rank() != 0 || !options.selects(name)) continue;
    std::cerr << "haloark: leaving out " << printable(name) << ", which " << unreadable << '\n';
  }
  if (!options.json) return print_table(records);
  std::cout << text_of({{"writers", reader->catalogue().writers}, {"records", std::move(records)}})
            << '\n';
}

void verify(const Communicator& comm, const Options& options) {
  {
    const std::shared_ptr<CheckpointReader> reader = CheckpointReader::open(comm, options.files[0]);
    Progress progress(comm, options, "verifying");
    progress.follow(*reader);
    reader->verify(comm);
  }
  std::cout << printable(options.files[0]) << ": every byte matches its checksum\n";
}

void recover(const Communicator& comm, const Options& options) {
  const std::filesystem::path& path = options.files[0];
  if (path.filename().native().find(".partial-") != std::string::npos)
    fail("name the path that was saved to, without the ending \".partial-...\"");
  if (recover_path(comm, path)) return;
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored) && !FolderContents(path).has_parts) {
    const Latest latest = Series(comm.handle(), path).latest();
    if (!latest) fail("there is no checkpoint in ", path, ", and no whole save to one");
    std::cout << printable(latest.path) << " is the latest\n";
    return;
  }
  if (!std::filesystem::exists(path, ignored))
    fail("there is no ", path, ", and no whole save to it");
  CheckpointReader::open(comm, path);
  std::cout << printable(path) << ": no newer save is there to recover\n";
}

}  // namespace haloark::cli
