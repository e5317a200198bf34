#include "diagnostics.hpp"

#include <cerrno>
#include <cstdint>
#include <system_error>

#include "number_text.hpp"
#include "ranks.hpp"

namespace alpine {

DiagnosticsFile::DiagnosticsFile(const std::filesystem::path& folder, std::span<const Row> history)
    : path_(folder / "diagnostics.csv") {
  together([&] {
    if (!is_first_rank()) return;
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw std::system_error(error, "cannot create the folder " + folder.string());
    stream_.open(path_);
    stream_ << "step,time,particles,charge,field_energy,kinetic_energy,mode_amplitude\n";
    for (const Row& row : history) write(row);
    flush();
  });
}

void DiagnosticsFile::append(const Row& row) {
  together([&] {
    if (!is_first_rank()) return;
    write(row);
    flush();
  });
}

void DiagnosticsFile::write(const Row& row) {
  stream_ << rows_++ << ',' << number_text(row.time) << ','
          << static_cast<std::int64_t>(row.particles) << ',' << number_text(row.charge) << ','
          << number_text(row.field_energy) << ',' << number_text(row.kinetic_energy) << ','
          << number_text(row.mode_amplitude) << '\n';
}

void DiagnosticsFile::flush() {
  if (stream_.flush()) return;
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace alpine
