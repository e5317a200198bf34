#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/formats/detail/tree.hpp"
#include "haloark/io/detail/entry.hpp"
#include "haloark/io/hints.hpp"

// HDF5 and ADIOS behind one interface, so that a format is written once for both.
namespace haloark::detail {

/// A box of an array.
struct Slab {
  Shape start;
  Shape count;
};

/// `box` of an entry whose array lists the axes in the entry's order.
Slab slab_of(const Entry& entry, const Box3& box);

/// The most that a rank hands to a library in one call.
inline constexpr std::int64_t round_bytes = 16 << 20;

/// Each rank opens a file by itself, so that a damaged one cannot leave the others waiting.
class ContainerReader {
 public:
  explicit ContainerReader(std::filesystem::path file) : file_(std::move(file)) {}
  ContainerReader(const ContainerReader&) = delete;
  ContainerReader& operator=(const ContainerReader&) = delete;
  virtual ~ContainerReader() = default;

  const std::filesystem::path& file() const { return file_; }

  /// Every array in it has a possible size.
  virtual Tree tree() = 0;
  virtual void read(const std::string& path, const Slab& slab, std::byte* to) = 0;
  /// The boxes of an array as they were written, if the container keeps them.
  virtual std::vector<Slab> blocks(const std::string& /*path*/) { return {}; }
  /// Whether `tree` has met an array that is stored compressed.
  virtual bool is_compressed() const { return false; }

 protected:
  /// Throws unless files of `bytes` in all could hold the array.
  static void check_size(const Node& array, std::int64_t bytes);
  /// Throws for what HDF5 or ADIOS2 could not read: CorruptFile, unless the cause lies with the
  /// machine.
  [[noreturn]] void fail_reading(const std::string& path, const std::string& cause) const;

 private:
  std::filesystem::path file_;
};

/// It writes under a temporary name. Making it, `write` and `commit` are collective.
class ContainerWriter {
 public:
  /// A slab and its bytes, which need last only until the next is asked for.
  using Fetch = std::function<std::pair<Slab, const std::byte*>(std::size_t number)>;

  explicit ContainerWriter(const Communicator& comm) : comm_(comm) {}
  ContainerWriter(const ContainerWriter&) = delete;
  ContainerWriter& operator=(const ContainerWriter&) = delete;
  virtual ~ContainerWriter() = default;

  /// Writes this rank's `count` slabs of an array.
  void write(const std::string& path, std::size_t count, const Fetch& fetch);
  /// Rank 0 writes all of a list.
  template <class T>
  void write_list(const std::string& path, const std::vector<T>& list) {
    write(path, comm_.rank() == 0 ? 1 : 0, [&](std::size_t /*number*/) {
      return std::pair(Slab{{0}, {std::ssize(list)}}, std::as_bytes(std::span(list)).data());
    });
  }

  virtual void commit() = 0;

 protected:
  const Communicator& comm() const { return comm_; }
  /// All ranks call it, those with nothing to write without a slab.
  virtual void write_round(const std::string& path, const Slab* slab, const std::byte* bytes) = 0;

 private:
  const Communicator& comm_;
};

enum class Container : std::uint8_t { none, hdf5, adios };

/// Tells a file's kind by its content. Throws if it cannot be read.
Container container_of(const std::filesystem::path& path);

/// Each of these throws, saying what to install, if haloark was built without its library.
std::unique_ptr<ContainerReader> open_container(const std::filesystem::path& path);
std::unique_ptr<ContainerReader> open_hdf5(const std::filesystem::path& path);
std::unique_ptr<ContainerReader> open_adios(const std::filesystem::path& path);
/// The tree outlives the writer.
std::unique_ptr<ContainerWriter> create_hdf5(const Communicator& comm,
                                             const std::filesystem::path& path, const Tree& tree,
                                             const Hints& hints);
/// Each name in the file is `root` and then a path without its first slash.
std::unique_ptr<ContainerWriter> create_adios(const Communicator& comm,
                                              const std::filesystem::path& path, const Tree& tree,
                                              const std::string& root);

}  // namespace haloark::detail
