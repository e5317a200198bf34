#include "haloark/formats/detail/bp_index.hpp"

#include <array>

#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/file.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t header_bytes = 64;
constexpr std::uint64_t version_byte = 37;

/// One file of a BP folder.
class Part {
 public:
  Part(const fs::path& folder, const char* name) : folder_(folder), name_(name) {
    std::error_code ignored;
    require_sound(fs::exists(folder / name, ignored), folder, "it lacks ", name);
    file_ = File(folder / name, File::Mode::read, folder / name);
    size_ = file_.size();
  }

  std::uint64_t size() const { return size_; }

  void require_range(std::uint64_t offset, std::uint64_t bytes) const {
    require_sound(offset <= size_ && bytes <= size_ - offset, folder_, name_, " is cut short");
  }

  template <class Number = std::uint64_t>
  Number at(std::uint64_t offset) const {
    Number number{};
    require_range(offset, sizeof number);
    file_.read(offset, std::as_writable_bytes(std::span(&number, 1)));
    return number;
  }

 private:
  const fs::path& folder_;
  const char* name_;
  File file_;
  std::uint64_t size_ = 0;
};

/// Each step has a row of 8 numbers, of which the sixth is where its metadata ends.
void check_bp4(const Part& index, const Part& metadata) {
  constexpr std::uint64_t row_bytes = 64;
  std::uint64_t row = header_bytes;
  do {
    index.require_range(row, row_bytes);
    metadata.require_range(0, index.at(row + 40));
    row += row_bytes;
  } while (row < index.size());
}

/// A row is a letter, a length and that many bytes. A step's starts with the place of its metadata,
/// whose types are listed in a third file, each as two lengths and that many bytes.
void check_bp5(const Part& index, const Part& metadata, const Part& types) {
  bool has_step = false;
  for (std::uint64_t row = header_bytes; row < index.size() || !has_step;) {
    const std::uint64_t length = index.at(row + 1);
    index.require_range(row + 9, length);
    if (index.at<char>(row) == 's') {
      metadata.require_range(index.at(row + 9), index.at(row + 17));
      has_step = true;
    }
    row += 9 + length;
  }
  std::uint64_t offset = 0;
  do {
    const std::array lengths{types.at(offset), types.at(offset + 8)};
    offset += sizeof lengths;
    for (const std::uint64_t length : lengths) {
      types.require_range(offset, length);
      offset += length;
    }
  } while (offset < types.size());
}

}  // namespace

void check_bp_parts(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return;
  const Part index(path, "md.idx");
  const Part metadata(path, "md.0");
  const auto version = index.at<std::uint8_t>(version_byte);
  if (version == 4) check_bp4(index, metadata);
  if (version == 5) check_bp5(index, metadata, Part(path, "mmd.0"));
}

std::int64_t bytes_in_bp(const fs::path& path) {
  std::int64_t sum = 0;
  const auto add = [&](const fs::path& file) {
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(file, error);
    if (!error) sum += static_cast<std::int64_t>(bytes);
  };
  add(path);
  for (const fs::path& folder : {path, fs::path(path) += ".dir"}) {
    std::error_code ignored;
    for (const fs::directory_entry& part : fs::directory_iterator(folder, ignored)) add(part);
  }
  return sum;
}

}  // namespace haloark::detail
