#include <set>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/adios_types.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/replacement.hpp"

namespace haloark::detail {
namespace {

using namespace adios;
namespace fs = std::filesystem;

/// The files in a folder that this process has open, or all of them if the system does not tell.
std::set<fs::path> open_files_in(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator descriptors("/proc/self/fd", error);
  if (error) return {fs::directory_iterator(folder), fs::directory_iterator()};
  // A node that has not written may not see the folder yet.
  const fs::path whole = fs::weakly_canonical(folder);
  std::set<fs::path> files;
  for (const fs::directory_entry& descriptor : descriptors) {
    const fs::path file = fs::read_symlink(descriptor, error);
    if (file.parent_path() == whole) files.insert(file);
  }
  return files;
}

/// ADIOS cannot drop a step that it has begun. But it only ever adds to its files, so this takes
/// back an append that is not kept.
class BpRollback {
 public:
  explicit BpRollback(fs::path folder) : folder_(std::move(folder)) {
    for (const fs::directory_entry& part : fs::directory_iterator(folder_))
      sizes_[part] = part.file_size();
  }
  BpRollback(const BpRollback&) = delete;
  BpRollback& operator=(const BpRollback&) = delete;
  ~BpRollback() {
    if (is_kept) return;
    failure_of([&] {
      fs::resize_file(folder_ / "md.idx", sizes_.at(folder_ / "md.idx"));  // the others follow it
      for (const fs::directory_entry& part : fs::directory_iterator(folder_))
        sizes_.contains(part) ? fs::resize_file(part, sizes_[part]) : void(fs::remove(part));
    });
  }

  bool is_kept = false;

 private:
  fs::path folder_;
  std::map<fs::path, std::uintmax_t> sizes_;
};

/// A BP file is a folder. A new one is written inside a temporary one, and then moved out.
class BpWriter final : public ContainerWriter {
 public:
  BpWriter(const Communicator& ranks, const fs::path& path, const Tree& tree, std::string root,
           Writing writing)
      : ContainerWriter(ranks),
        path_(path.has_filename() ? path : path.parent_path()),
        root_(std::move(root)),
        is_new_(writing == Writing::anew),
        adios_(ranks.handle()),
        io_(adios_.DeclareIO("haloark")) {
    ranks.agree({}, checksum(path.native()), "the path to save to");
    ranks.run_collectively([&] {
      if (ranks.rank() == 0) prepare(tree.bytes());
    });
    ranks.broadcast(temporary_, 0);
    run_collectively([&] {
      is_bp5_ = is_new_ ? path_.extension() != ".bp4" : fs::exists(path_ / "mmd.0");
      io_.SetEngine(is_bp5_ ? "BP5" : "BP4");
      io_.SetParameter("Profile", "Off");
      for (const auto& [name, node] : tree.nodes()) define(name, node);
    });
    run_collectively([&] {
      engine_ = io_.Open(temporary_, is_new_ ? adios2::Mode::Write : adios2::Mode::Append);
      engine_.BeginStep();
    });
  }
  BpWriter(const BpWriter&) = delete;
  BpWriter& operator=(const BpWriter&) = delete;
  ~BpWriter() override {
    if (engine_) failure_of([&] { engine_.Close(); });  // another failure is on its way
  }

  void commit() override {
    run_collectively([&] { engine_.EndStep(); });
    // ADIOS never syncs, one node's sync need not reach another's pages, and only ADIOS knows
    // which ranks write which parts.
    std::set<fs::path> written;
    run_collectively([&] { written = open_files_in(temporary_); });
    run_collectively([&] { std::exchange(engine_, {}).Close(); });
    comm().run_collectively([&] {
      if (comm().rank() == 0) return;  // it syncs every part below
      for (const fs::path& part : written) File(part, File::Mode::read, path_).sync();
    });
    comm().run_collectively([&] {
      if (comm().rank() != 0) return;
      const fs::path old_index = destination_ / "md.idx";
      for (const fs::directory_entry& part : fs::directory_iterator(temporary_)) {
        inherit_access(part, fs::exists(old_index) ? old_index : destination_);
        File(part, File::Mode::read, path_).sync();
      }
      inherit_access(temporary_, destination_);
      sync_folder(temporary_);
      if (is_new_) put_in_place(temporary_, destination_, Sync::yes);
      if (rollback_) rollback_->is_kept = true;
    });
  }

 private:
  /// A rank that fails inside ADIOS may leave the others waiting, so what can be is checked before.
  void prepare(std::int64_t bytes) {
    std::error_code error;
    if (fs::is_directory(path_, error) && !fs::is_empty(path_) && !fs::exists(path_ / "md.idx")) {
      fail("cannot create ", path_, ": a folder that is no BP file has that name");
    }
    destination_ = destination_of(path_);
    destination_of(path_ / "md.idx");  // which throws if the folder's files are read-only
    const fs::path& folder = temporary_folder_.emplace(destination_).path();
    fs::create_directory(folder, error);
    if (error) fail("cannot create ", path_, ": ", error.message());
    inherit_access(folder, destination_);
    File(folder / "room", File::Mode::create, path_).reserve(bytes);
    fs::remove(folder / "room");
    temporary_ = is_new_ ? folder / "file.bp" : destination_;
    if (!is_new_) rollback_.emplace(destination_);
  }

  template <class Work>
  void guarded(const Work& work) const {
    if (const auto cause = failure_of(work))
      fail("cannot write ", path_, ": ", plain_cause(*cause));
  }
  template <class Work>
  void run_collectively(const Work& work) const {
    comm().run_collectively([&] { guarded(work); });
  }

  std::string name_of(const std::string& path) const {
    return (path.starts_with("/__") ? "" : root_) + path.substr(1);
  }

  void define(const std::string& path, const Node& node) {
    if (node.shape) {
      with_element(node.type, [&]<class T>(T /*zero*/) {
        const adios2::Dims shape = dims_of(*node.shape);
        io_.DefineVariable<T>(name_of(path), shape, adios2::Dims(shape.size()), shape);
      });
    }
    if (comm().rank() != 0) return;
    for (const auto& attribute : node.attributes) {
      const std::string name = name_of(concat(path, '/', attribute.first));
      const Datum& datum = attribute.second;
      const auto attach = [&](const auto* values) {
        if (datum.size() == 0) return;
        datum.is_list
            ? io_.DefineAttribute(name, values, datum.size(), "", "/", /*allowModification=*/true)
            : io_.DefineAttribute(name, *values, "", "/", /*allowModification=*/true);
      };
      if (datum.is_text()) {
        attach(datum.texts.data());
      } else {
        with_element(datum.type, [&]<class T>(T /*zero*/) {
          attach(reinterpret_cast<const T*>(datum.bytes.data()));
        });
      }
    }
  }

  void write_round(const std::string& path, const Slab* slab, const std::byte* bytes) override {
    comm().run_collectively([&] {
      if (slab == nullptr) return;
      guarded([&] {
        with_type(io_.VariableType(name_of(path)), [&]<class T>(T /*zero*/) {
          adios2::Variable<T> variable = io_.InquireVariable<T>(name_of(path));
          variable.SetSelection({dims_of(slab->start), dims_of(slab->count)});
          engine_.Put(variable, reinterpret_cast<const T*>(bytes),
                      is_bp5_ ? adios2::Mode::Deferred : adios2::Mode::Sync);
        });
      });
    });
    // BP5 then writes straight from our bytes. BP4 keeps its copy until the end.
    if (is_bp5_) guarded([&] { engine_.PerformDataWrite(); });
  }

  fs::path path_;
  std::string root_;
  bool is_new_;
  bool is_bp5_ = true;
  std::optional<BpRollback> rollback_;             // on rank 0
  fs::path destination_;                           // on rank 0
  std::optional<TemporaryName> temporary_folder_;  // on rank 0
  std::string temporary_;                          // or the file itself, if it is appended to
  adios2::ADIOS adios_;
  adios2::IO io_;
  adios2::Engine engine_;
};

}  // namespace

std::unique_ptr<ContainerWriter> create_adios(const Communicator& comm, const fs::path& path,
                                              const Tree& tree, const std::string& root,
                                              Writing writing) {
  return std::make_unique<BpWriter>(comm, path, tree, root, writing);
}

}  // namespace haloark::detail
