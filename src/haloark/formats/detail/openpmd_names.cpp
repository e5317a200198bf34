#include "haloark/formats/detail/openpmd_names.hpp"

#include <charconv>
#include <regex>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

struct FileNamePattern {
  std::string before;
  std::size_t width;
  std::string after;
};

std::optional<FileNamePattern> pattern_in(const fs::path& path) {
  static const std::regex mark(R"(%(\d{0,2})T)");
  const std::string name = path.filename();
  std::smatch parts;
  if (!std::regex_search(name, parts, mark)) return std::nullopt;
  return FileNamePattern{parts.prefix(), parts[1].length() > 0 ? std::stoul(parts[1]) : 0,
                         parts.suffix()};
}

}  // namespace

std::optional<std::int64_t> parse_iteration(const std::string& digits) {
  std::int64_t number = -1;
  const char* const end = digits.data() + digits.size();
  const bool is_whole = std::from_chars(digits.data(), end, number).ptr == end;
  return is_whole && number >= 0 ? std::optional(number) : std::nullopt;
}

std::optional<FullName> parse_full_name(const std::string& name) {
  const std::size_t first = name.find('/');
  const std::size_t second = name.find('/', first + 1);
  const auto iteration = parse_iteration(name.substr(0, first));
  if (!iteration || second == std::string::npos) return std::nullopt;
  const std::string section = name.substr(first + 1, second - first - 1);
  if (section != "meshes" && section != "particles" && section != "values") return std::nullopt;
  return FullName{*iteration, section, name.substr(second + 1)};
}

const char* section_for(const Entry& entry) {
  if (entry.is_value()) return "values";
  return entry.kind == RecordKind::particles ? "particles" : "meshes";
}

std::vector<std::string> spellings_of(std::int64_t iteration) {
  constexpr std::size_t most_digits = 20;
  std::vector spellings{std::to_string(iteration)};
  while (spellings.back().size() < most_digits) spellings.push_back('0' + spellings.back());
  return spellings;
}

bool is_pattern(const fs::path& path) { return pattern_in(path).has_value(); }

fs::path path_for(const fs::path& pattern, std::int64_t iteration) {
  const auto parts = pattern_in(pattern);
  if (!parts) return pattern;
  std::string digits = std::to_string(iteration);
  if (digits.size() < parts->width) digits.insert(0, parts->width - digits.size(), '0');
  return pattern.parent_path() / (parts->before + digits + parts->after);
}

std::multimap<std::int64_t, fs::path> files_matching(const fs::path& pattern,
                                                     std::optional<std::int64_t> only) {
  const auto [before, width, after] = pattern_in(pattern).value_or(FileNamePattern{});
  std::error_code error;
  std::multimap<std::int64_t, fs::path> found;
  if (only) {
    for (const std::string& digits : spellings_of(*only)) {
      const fs::path file = pattern.parent_path() / concat(before, digits, after);
      if (digits.size() >= width && fs::exists(file, error)) found.emplace(*only, file);
    }
    if (!found.empty()) return found;
  }
  const fs::directory_iterator files(pattern.has_parent_path() ? pattern.parent_path() : ".",
                                     error);
  if (error) fail("cannot look for ", pattern, ": ", error.message());
  for (const fs::directory_entry& file : files) {
    const std::string name = file.path().filename();
    const std::size_t fixed = before.size() + after.size();
    if (name.size() < fixed + width || !name.starts_with(before) || !name.ends_with(after))
      continue;
    if (const auto number = parse_iteration(name.substr(before.size(), name.size() - fixed))) {
      found.emplace(*number, pattern.parent_path() / name);
    }
  }
  if (found.empty()) fail("no file matches ", pattern);
  std::erase_if(found, [&](const auto& file) { return file.first != only.value_or(file.first); });
  return found;
}

}  // namespace haloark::detail
