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

  enum class Depth : std::uint8_t { node, names, all };
  /// Adds what is at `path`, if anything: alone, with its children's names, or with all beneath it.
  /// An array whose size overflows is listed as one that holds no numbers.
  virtual void list(const std::string& path, Depth depth, Tree& tree) = 0;
  /// All of it. Throws if an array is larger than the file could hold.
  Tree tree();
  /// Gives all of it as it was at each of ADIOS's steps. An HDF5 file has one.
  virtual void for_each_step(const std::function<void(Tree&)>& visit);

  virtual void read(const std::string& path, int step, const Slab& slab, std::byte* to) = 0;
  /// The boxes of an array that were written. They may overlap, and reach beyond it.
  virtual std::vector<Slab> blocks(const std::string& path, int step) = 0;
  /// Replaces a zero with what the rest of the array reads as.
  virtual void read_fill(const std::string& /*path*/, std::byte* /*element*/) {}

  /// Throws unless the file could hold that many of an array's elements.
  void check_size(const std::string& path, const Shape& shape, const ElementType& type) const;

  bool is_compressed = false;  // whether any array is known to be

 protected:
  /// Throws for what HDF5 or ADIOS2 could not read: CorruptFile, unless the cause lies with the
  /// machine.
  [[noreturn]] void fail_reading(const std::string& path, const std::string& cause) const;
  /// Of all its parts.
  virtual std::int64_t file_bytes() const = 0;

 private:
  std::filesystem::path file_;
};

/// A new file is written under a temporary name. What is appended is hidden until the commit.
enum class Writing : bool { anew, appending };

/// Making it, `write` and `commit` are collective.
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

/// Tells a file's kind by its content. Throws if it cannot be read, or is openPMD's JSON or TOML.
Container container_of(const std::filesystem::path& path);

/// Each of these throws, saying what to install, if haloark was built without its library.
std::unique_ptr<ContainerReader> open_container(const std::filesystem::path& path);
std::unique_ptr<ContainerReader> open_hdf5(const std::filesystem::path& path);
std::unique_ptr<ContainerReader> open_adios(const std::filesystem::path& path);
/// The tree outlives the writer. Groups and attributes count only on rank 0. To append, the tree
/// has what is new, the arrays that grow, and the attributes that change.
std::unique_ptr<ContainerWriter> create_hdf5(const Communicator& comm,
                                             const std::filesystem::path& path, const Tree& tree,
                                             const Hints& hints, Writing writing = Writing::anew);
/// Each name in the file is `root` and then a path without its first slash. Those that start with
/// two underscores have no root. Appending adds a step.
std::unique_ptr<ContainerWriter> create_adios(const Communicator& comm,
                                              const std::filesystem::path& path, const Tree& tree,
                                              const std::string& root,
                                              Writing writing = Writing::anew);

}  // namespace haloark::detail
