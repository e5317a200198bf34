#include "haloark/formats/detail/container.hpp"

#include <array>
#include <regex>

#include "haloark/formats/detail/rounds.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/file.hpp"

namespace haloark::detail {
namespace {

/// The signature may follow a user block of 512 bytes, or twice that, and so on.
bool is_hdf5(const File& file) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  std::string found(signature.size(), '\0');
  for (std::uint64_t at = 0; at + found.size() <= file.size(); at = at == 0 ? 512 : 2 * at) {
    file.read(at, std::as_writable_bytes(std::span(found)));
    if (found == signature) return true;
  }
  return false;
}

/// A BP3 file ends in the rising offsets of its three indices, and then its version.
bool is_bp3(const File& file) {
  std::array<std::uint64_t, 3> offsets{};
  std::array<std::uint8_t, 4> version{};
  const std::uint64_t footer = sizeof offsets + sizeof version;
  if (file.size() <= footer) return false;
  file.read(file.size() - footer, std::as_writable_bytes(std::span(offsets)));
  file.read(file.size() - sizeof version, std::as_writable_bytes(std::span(version)));
  return version[3] >= 1 && version[3] <= 3 && offsets[0] < offsets[1] && offsets[1] < offsets[2] &&
         offsets[2] < file.size();
}

void refuse_text(const File& file) {
  const std::string start = file.start(4096);
  const auto has = [&](std::string_view text) { return start.find(text) != std::string::npos; };
  if (has({"\0", 1})) return;
  const bool is_json = has("\"__openPMD_internal\"") || (has("{") && has("\"attributes\""));
  if (!is_json && !has("[attributes") && !has("[__openPMD_internal") &&
      file.name().extension() != ".toml")
    return;
  fail(file.name(), " is openPMD in ", is_json ? "JSON" : "TOML",
       ", and haloark reads it in HDF5 and ADIOS: convert it with openPMD-api's "
       "`openpmd-pipe --infile FILE --outfile NEW.h5`");
}

}  // namespace

Slab slab_of(const Entry& entry, const Box3& box) {
  Slab slab;
  for (const int axis : entry.order) {
    if (axis >= entry.axes()) continue;
    slab.start.push_back(box.lo[axis]);
    slab.count.push_back(box.extent(axis));
  }
  return slab;
}

void ContainerReader::fail_reading(const std::string& path, const std::string& cause) const {
  // Both libraries quote errno. ENOENT means that a part of the file is missing, which is damage.
  static const std::regex of_the_machine(R"(errno = (?![02]\b)|bad_alloc|allocation failed)");
  const std::string what = concat(path, path.empty() ? "" : ": ", cause);
  if (std::regex_search(cause, of_the_machine)) fail("cannot read ", file_, ": ", what);
  throw CorruptFile(concat(file_, " is damaged: ", what));
}

void ContainerReader::check_size(const std::string& path, const Shape& shape,
                                 const ElementType& type) const {
  // Deflate shrinks by at most 1032 times. A small array that was never written reads as zeros.
  constexpr std::int64_t best_compression = 2000;
  constexpr std::int64_t always_plausible = 1 << 30;
  if ((elements_in(shape) * type.bytes() - always_plausible) / best_compression <= file_bytes())
    return;
  fail_reading(path, concat("it claims ", shape_text(shape, static_cast<int>(shape.size())),
                            " elements in a file of ", file_bytes(), " bytes"));
}

Tree ContainerReader::tree() {
  Tree all;
  list("", Depth::all, all);
  for (const auto& [path, node] : all.nodes()) {
    if (node.shape) check_size(path, *node.shape, node.type);
  }
  return all;
}

void ContainerReader::for_each_step(const std::function<void(Tree&)>& visit) {
  Tree all;
  list("", Depth::all, all);
  visit(all);
}

void ContainerWriter::write(const std::string& path, std::size_t count, const Fetch& fetch) {
  std::pair<Slab, const std::byte*> next;
  in_rounds(
      &comm_, count, [&](std::size_t number) { next = fetch(number); },
      [&](bool has_one) { write_round(path, has_one ? &next.first : nullptr, next.second); });
}

Container container_of(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    for (const char* part : {"md.idx", "md.0", "data.0"}) {
      if (std::filesystem::exists(path / part, ignored)) return Container::adios;
    }
    return Container::none;
  }
  const File file(path, File::Mode::read, path);
  if (is_hdf5(file)) return Container::hdf5;
  if (is_bp3(file)) return Container::adios;
  refuse_text(file);
  return Container::none;
}

std::unique_ptr<ContainerReader> open_container(const std::filesystem::path& path) {
  const Container container = container_of(path);
  if (container == Container::none) fail(path, " is not an HDF5 or ADIOS file, or is cut short");
  return container == Container::hdf5 ? open_hdf5(path) : open_adios(path);
}

}  // namespace haloark::detail
