#include "diagnostics.hpp"

#include <cerrno>
#include <cstdint>
#include <system_error>

#include "number_text.hpp"
#include "ranks.hpp"

namespace alpine {
namespace {

namespace fs = std::filesystem;

std::string line_of(std::size_t step, const Row& row) {
  std::string line = number_text(step);
  for (const std::string& cell :
       {number_text(row.time), number_text(static_cast<std::int64_t>(row.particles)),
        number_text(row.charge), number_text(row.field_energy), number_text(row.kinetic_energy),
        number_text(row.mode_amplitude)}) {
    line.append(",").append(cell);
  }
  return line + '\n';
}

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

DiagnosticsFile::DiagnosticsFile(const fs::path& folder, std::span<const Row> history)
    : path_(folder / name), rows_(history.size()) {
  together([&] {
    if (!is_first_rank()) return;
    std::string text = "step,time,particles,charge,field_energy,kinetic_energy,mode_amplitude\n";
    for (std::size_t step = 0; step < history.size(); ++step) text += line_of(step, history[step]);
    if (holds(path_, text)) return stream_.open(path_, std::ios::app);
    // A kill in here loses nothing, since the next start writes it all again.
    stream_.open(path_);
    write(stream_, text, path_);
  });
}

void DiagnosticsFile::append(const Row& row) {
  together([&] {
    if (is_first_rank()) write(stream_, line_of(rows_++, row), path_);
  });
}

}  // namespace alpine
