#include <algorithm>

#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/gathered_write.hpp"
#include "haloark/formats/detail/hdf5_handle.hpp"
#include "haloark/formats/detail/sieving.hpp"
#include "haloark/io/detail/atomic_file.hpp"
#include "haloark/io/detail/mpi_file_name.hpp"
#include "haloark/io/detail/mpi_info.hpp"

namespace haloark::detail {
namespace {

using namespace hdf5;

/// Strings have a fixed length, as openPMD demands.
void write_attribute(hid_t object, const std::string& name, const Datum& datum) {
  const Hdf5Id type(H5Tcopy(datum.is_text() ? H5T_C_S1 : native_type(datum.type)));
  std::vector<std::byte> bytes = datum.bytes;
  if (datum.is_text()) {
    std::size_t size = 1;
    for (const std::string& text : datum.texts) size = std::max(size, text.size() + 1);
    checked(H5Tset_size(type, size));
    bytes.resize(size * datum.size());
    for (std::size_t i = 0; i < datum.size(); ++i) {
      std::ranges::copy(std::as_bytes(std::span(datum.texts[i])), &bytes[i * size]);
    }
  }
  const Hdf5Id space =
      space_of(datum.is_list ? Shape{static_cast<std::int64_t>(datum.size())} : Shape{});
  const Hdf5Id attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  if (!bytes.empty()) checked(H5Awrite(attribute, type, bytes.data()));
}

/// Writes all the metadata, and gives each dataset its place.
void lay_out(const std::filesystem::path& path, const Tree& tree) {
  Hdf5Id file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, serial_access()));
  const Hdf5Id placed(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_alloc_time(placed, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(placed, H5D_FILL_TIME_NEVER));
  checked(H5Pset_obj_track_times(placed, false));
  const auto create = [&](const std::string& name, const Node& node) {
    if (name.empty()) return H5Gopen2(file, "/", H5P_DEFAULT);
    if (!node.shape) return H5Gcreate2(file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    return H5Dcreate2(file, name.c_str(), native_type(node.type), space_of(*node.shape),
                      H5P_DEFAULT, placed, H5P_DEFAULT);
  };
  for (const auto& [name, node] : tree.nodes()) {
    const Hdf5Id object(create(name, node));
    for (const auto& [key, datum] : node.attributes) write_attribute(object, key, datum);
  }
  file.close();
}

/// One rank makes the file's structure, and then all write its datasets collectively. HDF5 does not
/// recover from a full disk, so the room is taken beforehand.
class Hdf5Writer final : public ContainerWriter {
 public:
  Hdf5Writer(const Communicator& ranks, const std::filesystem::path& path, const Tree& tree,
             const Hints& hints)
      : ContainerWriter(ranks), path_(path), tree_(tree), output_(ranks, path, hints) {
    constexpr std::int64_t metadata_bytes_a_node = 4096;
    std::optional<MpiInfo> info;
    ranks.run_collectively([&] {
      info.emplace(hints);
      name_ = std::make_unique<MpiFileName>(output_.temporary_path());
      if (ranks.rank() != 0) return;
      output_.file().reserve(tree.bytes() + metadata_bytes_a_node * std::ssize(tree.nodes()));
      guarded([&] { lay_out(output_.temporary_path(), tree); });
      output_.file().reserve(output_.file().size());
    });
    ranks.run_collectively([&] { guarded([&] { open(*name_, *info); }); });
  }

  void commit() override {
    comm().run_collectively([&] { guarded([&] { file_.close(); }); });
    output_.commit();
  }

 private:
  template <class Work>
  void guarded(const Work& work) const {
    const SilencedErrors silenced;
    if (const auto cause = failure_of(work)) fail("cannot write ", path_, ": ", *cause);
  }

  void open(const MpiFileName& name, const MpiInfo& info) {
    transfer_ = Hdf5Id(H5Pcreate(H5P_DATASET_XFER));
    if (output_.is_shared_by_nfs()) {
      if (comm().rank() != 0) return;
      file_ = Hdf5Id(H5Fopen(output_.temporary_path().c_str(), H5F_ACC_RDWR, serial_access()));
      return;
    }
    const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_mpio(access, comm().handle(), info.handle()));
    file_ = Hdf5Id(H5Fopen(name.c_str(), H5F_ACC_RDWR, access));
    checked(H5Pset_dxpl_mpio(transfer_, H5FD_MPIO_COLLECTIVE));
  }

  void write_round(const std::string& path, const Slab* slab, const std::byte* bytes) override {
    if (!output_.is_shared_by_nfs()) {
      write_slab(path, slab, bytes);
      return output_.file().start_sync();
    }
    const Node& array = *tree_.find(path);
    const int axes = static_cast<int>(array.shape.value_or(Shape{}).size());
    Box3 own{{}, {1, 1, 1}};
    for (int axis = 0; slab != nullptr && axis < axes; ++axis) {
      own.lo[axis] = slab->start[axis];
      own.hi[axis] = slab->start[axis] + slab->count[axis];
    }
    const std::size_t size = slab != nullptr ? own.size() * array.type.bytes() : 0;
    write_on_first_rank(comm(), own, {bytes, size}, [&](const Box3& box, const std::byte* from) {
      const Index3 count = box.hi - box.lo;
      const Slab given{{box.lo.begin(), box.lo.begin() + axes},
                       {count.begin(), count.begin() + axes}};
      write_slab(path, &given, from);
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
  AtomicFile output_;
  std::unique_ptr<MpiFileName> name_;
  Hdf5Id file_;
  Hdf5Id transfer_;
};

}  // namespace

std::unique_ptr<ContainerWriter> create_hdf5(const Communicator& comm,
                                             const std::filesystem::path& path, const Tree& tree,
                                             const Hints& hints) {
  return std::make_unique<Hdf5Writer>(comm, path, tree, hints);
}

}  // namespace haloark::detail
