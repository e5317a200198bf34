#include <algorithm>
#include <array>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/gathered_write.hpp"
#include "haloark/formats/detail/hdf5_handle.hpp"
#include "haloark/formats/detail/hdf5_structure.hpp"
#include "haloark/formats/detail/sieving.hpp"
#include "haloark/io/detail/atomic_file.hpp"
#include "haloark/io/detail/mpi_file_name.hpp"
#include "haloark/io/detail/mpi_info.hpp"

namespace haloark::detail {
namespace {

using namespace hdf5;

/// One rank makes the file's structure, and then all write its datasets collectively. HDF5 does not
/// recover from a full disk, so the room is taken beforehand.
class Hdf5Writer final : public ContainerWriter {
 public:
  Hdf5Writer(const Communicator& ranks, const std::filesystem::path& path, const Tree& tree,
             const Hints& hints, Writing writing)
      : ContainerWriter(ranks), path_(path), tree_(tree), writing_(writing) {
    if (writing == Writing::anew) fresh_.emplace(ranks, path, hints);
    std::optional<MpiInfo> info;
    ranks.run_collectively([&] {
      if (!fresh_) earlier_ = File(path, File::Mode::write, path);
      info.emplace(hints);
      name_ = std::make_unique<MpiFileName>(written_path());
      if (ranks.rank() != 0) return;
      if (!fresh_) guarded([&] { claim_whole_length(path); });
      make_room();
      guarded([&] { lay_out(written_path(), tree, writing); });
      output().reserve(output().size());
    });
    // Parallel HDF5 would give every chunk of a sparse array its room.
    const bool is_sparse =
        std::ranges::any_of(tree.nodes(), [](const auto& node) { return node.second.is_sparse(); });
    has_one_writer_ = is_sparse || reduced(ranks, output().is_on_nfs() ? 1 : 0, MPI_MAX) == 1;
    ranks.run_collectively([&] { guarded([&] { open(*name_, *info); }); });
  }

  void commit() override {
    comm().run_collectively([&] { guarded([&] { file_.close(); }); });
    if (fresh_) return fresh_->commit();
    comm().run_collectively([&] { earlier_.sync(); });
    comm().run_collectively([&] {
      if (comm().rank() != 0) return;
      guarded([&] { publish(path_, tree_); });
      earlier_.sync();
    });
  }

 private:
  const File& output() const { return fresh_ ? fresh_->file() : earlier_; }
  const std::filesystem::path& written_path() const {
    return fresh_ ? fresh_->temporary_path() : path_;
  }

  void make_room() const {
    constexpr std::int64_t metadata_bytes_a_node = 4096;
    const std::uint64_t before = output().size();
    try {
      output().reserve(before + tree_.bytes() + metadata_bytes_a_node * tree_.nodes().size());
    } catch (const Error&) {
      failure_of([&] { output().reserve(before); });
      throw;
    }
  }

  template <class Work>
  void guarded(const Work& work) const {
    const SilencedErrors silenced;
    if (const auto cause = failure_of(work)) fail("cannot write ", path_, ": ", *cause);
  }

  void open(const MpiFileName& name, const MpiInfo& info) {
    transfer_ = Hdf5Id(H5Pcreate(H5P_DATASET_XFER));
    if (has_one_writer_) {
      if (comm().rank() != 0) return;
      file_ = Hdf5Id(H5Fopen(written_path().c_str(), H5F_ACC_RDWR, serial_access()));
      return;
    }
    const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_mpio(access, comm().handle(), info.handle()));
    file_ = Hdf5Id(H5Fopen(name.c_str(), H5F_ACC_RDWR, access));
    checked(H5Pset_dxpl_mpio(transfer_, H5FD_MPIO_COLLECTIVE));
  }

  void write_round(const std::string& path, const Slab* slab, const std::byte* bytes) override {
    const Node& array = *tree_.find(path);
    const std::string place = place_of(path, array, writing_);
    if (!has_one_writer_) {
      write_slab(place, slab, bytes);
      return output().start_sync();
    }
    const std::int64_t axes = std::ssize(array.shape.value_or(Shape{}));
    Shape own = slab != nullptr ? slab->start : Shape(2 * axes);
    if (slab != nullptr) own.insert(own.end(), slab->count.begin(), slab->count.end());
    const Shape all = gather_on_first(comm(), own);
    const std::size_t size = slab != nullptr ? elements_in(slab->count) * array.type.bytes() : 0;
    write_on_first_rank(comm(), {bytes, size}, [&](int rank, const std::byte* from) {
      const auto start = all.begin() + 2 * axes * rank;
      const Slab given{{start, start + axes}, {start + axes, start + 2 * axes}};
      write_slab(place, &given, from);
    });
  }

  void write_slab(const std::string& path, const Slab* slab, const std::byte* bytes) {
    guarded([&] {
      const Hdf5Id dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT));
      const Hdf5Id in_file =
          slab != nullptr ? selection(dataset, *slab) : Hdf5Id(H5Dget_space(dataset));
      const Hdf5Id in_memory = space_of(slab != nullptr ? slab->count : Shape{1});
      const std::byte nothing{};
      if (slab == nullptr) {
        checked(H5Sselect_none(in_file));
        checked(H5Sselect_none(in_memory));
      }
      checked(H5Dwrite(dataset, Hdf5Id(H5Dget_type(dataset)), in_memory, in_file, transfer_,
                       slab != nullptr ? bytes : &nothing));
    });
  }

  std::filesystem::path path_;
  const Tree& tree_;
  Writing writing_;
  std::optional<AtomicFile> fresh_;
  File earlier_;  // if it is appended to
  bool has_one_writer_ = false;
  std::unique_ptr<MpiFileName> name_;
  Hdf5Id file_;
  Hdf5Id transfer_;
};

}  // namespace

std::unique_ptr<ContainerWriter> create_hdf5(const Communicator& comm,
                                             const std::filesystem::path& path, const Tree& tree,
                                             const Hints& hints, Writing writing) {
  return std::make_unique<Hdf5Writer>(comm, path, tree, hints, writing);
}

}  // namespace haloark::detail
