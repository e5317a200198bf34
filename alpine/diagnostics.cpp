#include "diagnostics.hpp"

#include <cerrno>
#include <cstdint>
#include <system_error>

#include "number_text.hpp"
#include "ranks.hpp"

namespace alpine {
namespace {

namespace fs = std::filesystem;

void write(std::ofstream& stream, const std::string& text, const fs::path& path) {
  if (stream << text << std::flush) return;
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

bool holds(const fs::path& path, const std::string& text) {
  std::ifstream stream(path);
  std::string found(text.size() + 1, '\0');
  found.resize(stream.read(found.data(), std::ssize(found)).gcount());
  return found == text;
}

}  // namespace

std::string diagnostics_line(std::int64_t step, double time, double particles,
                             std::initializer_list<double> others) {
  std::string line = number_text(step) + ',' + number_text(time) + ',' +
                     number_text(static_cast<std::int64_t>(particles));
  for (const double number : others) line.append(",").append(number_text(number));
  return line + '\n';
}

DiagnosticsFile::DiagnosticsFile(const fs::path& folder, const std::string& text)
    : path_(folder / name) {
  together([&] {
    if (!is_first_rank()) return;
    if (holds(path_, text)) return stream_.open(path_, std::ios::app);
    // A kill in here loses nothing, since the next start writes it all again.
    stream_.open(path_);
    write(stream_, text, path_);
  });
}

void DiagnosticsFile::append(const std::string& line) {
  together([&] {
    if (is_first_rank()) write(stream_, line, path_);
  });
}

}  // namespace alpine
