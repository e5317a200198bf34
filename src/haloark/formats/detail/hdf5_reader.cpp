#include <algorithm>
#include <bit>
#include <cstring>

#include "haloark/formats/detail/hdf5_handle.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::detail {
namespace {

using namespace hdf5;

/// The type in which we read such elements; opaque if they are not plain numbers.
ElementType element_of(hid_t type) {
  const std::size_t bytes = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_FLOAT:
      if (bytes > 8) return element_type<long double>();
      return bytes > 4 ? element_type<double>() : element_type<float>();
    case H5T_ENUM:  // as h5py and openPMD-api store booleans
    case H5T_INTEGER:
      if (bytes > 8) return {};
      return {H5Tget_sign(type) == H5T_SGN_NONE ? Number::unsigned_integer : Number::signed_integer,
              static_cast<std::uint8_t>(std::bit_ceil(bytes)), 1};
    default: return {};
  }
}

/// A null dataspace counts as an empty list.
Shape shape_of(hid_t space) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> sizes(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

/// Fixed strings are read at their declared size, since some leave no room for their terminator.
std::vector<std::string> texts_in(hid_t attribute, hid_t type, std::size_t count) {
  std::vector<std::string> texts(count);
  if (checked(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(count);
    checked(H5Aread(attribute, Hdf5Id(H5Tget_native_type(type, H5T_DIR_DEFAULT)),
                    static_cast<void*>(pointers.data())));
    for (std::size_t i = 0; i < count; ++i) {
      if (pointers[i] != nullptr) texts[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
    return texts;
  }
  const std::size_t size = H5Tget_size(type);
  std::string all(size * count, '\0');
  checked(H5Aread(attribute, type, all.data()));
  for (std::size_t i = 0; i < count; ++i) {
    texts[i].assign(&all[i * size], strnlen(&all[i * size], size));
    if (H5Tget_strpad(type) == H5T_STR_SPACEPAD) texts[i].erase(texts[i].find_last_not_of(' ') + 1);
  }
  return texts;
}

/// Gives the links' names, and whether each leads to another file.
std::map<std::string, bool> links_in(hid_t group) {
  std::map<std::string, bool> links;
  const H5L_iterate_t note = [](hid_t /*group*/, const char* name, const auto* link, void* map) {
    static_cast<decltype(links)*>(map)->emplace(name, link->type == H5L_TYPE_EXTERNAL);
    return herr_t{0};
  };
  checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &links));
  return links;
}

/// An object's address, which all links to it share.
std::string identity_of(hid_t object) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info{};
  checked(H5Oget_info3(object, &info, H5O_INFO_BASIC));
  return {reinterpret_cast<const char*>(&info.token), sizeof info.token};
#else
  H5O_info_t info{};
  checked(H5Oget_info2(object, &info, H5O_INFO_BASIC));
  return std::to_string(info.addr);
#endif
}

/// What lies in another file is listed as something that cannot be read.
void follow_links(hid_t group, const std::string& path, Tree& found,
                  std::vector<std::string>& waiting) {
  for (const auto& [link, is_external] : links_in(group)) {
    // Such a name can lead back to this group, and the walk would never end.
    if (link.empty() || link == "." || link.find('/') != std::string::npos) {
      fail("it has a link with the impossible name \"", link, '"');
    }
    const std::string below = concat(path, '/', link);
    if (is_external) {
      found[below].shape.emplace();
    } else {
      waiting.push_back(below);
    }
  }
}

class Hdf5Reader final : public ContainerReader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& path)
      : ContainerReader(path),
        file_bytes_(static_cast<std::int64_t>(std::filesystem::file_size(path))) {
    guarded("", [&] { file_ = Hdf5Id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, serial_access())); });
  }

  /// Links are followed, since a writer may store a record once for several iterations.
  Tree tree() override {
    const std::size_t most = (1U << 18U) + file_bytes_ / 128;
    Tree found;
    std::vector<std::string> waiting{""};
    std::vector<std::string> groups_above;
    while (!waiting.empty()) {
      const std::string path = std::move(waiting.back());
      waiting.pop_back();
      guarded(path, [&] {
        const std::string name = path.empty() ? "/" : path;
        if (checked(H5Oexists_by_name(file_, name.c_str(), H5P_DEFAULT)) == 0) {
          found[path].shape.emplace();  // a link to nothing is listed as unreadable
          return;
        }
        const Hdf5Id object(H5Oopen(file_, name.c_str(), H5P_DEFAULT));
        const std::string identity = identity_of(object);
        groups_above.resize(std::ranges::count(path, '/'));
        if (std::ranges::find(groups_above, identity) != groups_above.end()) return;  // a loop
        describe(object, found[path]);
        if (H5Iget_type(object) != H5I_GROUP) return;
        groups_above.push_back(identity);
        follow_links(object, path, found, waiting);
        if (found.nodes().size() + waiting.size() > most) fail("its links lead to too many paths");
      });
    }
    return found;
  }

  bool is_compressed() const override { return is_compressed_; }

  void read(const std::string& path, const Slab& slab, std::byte* to) override try {
    guarded(path, [&] {
      const auto& [dataset, type] = open(path);
      checked(
          H5Dread(dataset, type, space_of(slab.count), selection(dataset, slab), H5P_DEFAULT, to));
    });
  } catch (const CorruptFile&) {
    const SilencedErrors silenced;
    if (!datasets_.contains(path) ||
        H5Pall_filters_avail(Hdf5Id(H5Dget_create_plist(datasets_.at(path).handle))) != 0) {
      throw;
    }
    fail("in ", file(), ", ", path,
         " needs a compression filter that this HDF5 lacks: see HDF5_PLUGIN_PATH");
  }

 private:
  struct Dataset {
    Hdf5Id handle;
    hid_t type_in_memory;
  };

  template <class Work>
  void guarded(const std::string& path, const Work& work) const {
    const SilencedErrors silenced;
    if (const auto cause = failure_of(work)) fail_reading(path, *cause);
  }

  /// Opening is slow, and each compressed dataset that is open has a cache. A position and its
  /// offset are read in turns, so those two must fit.
  const Dataset& open(const std::string& path) {
    const std::size_t most_open = is_compressed_ ? 2 : 8;
    const std::size_t cache_bytes = (24 << 20) / most_open;
    if (!datasets_.contains(path)) {
      if (datasets_.size() >= most_open) datasets_.clear();
      const Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
      checked(H5Pset_chunk_cache(access, 10007, cache_bytes, H5D_CHUNK_CACHE_W0_DEFAULT));
      Hdf5Id handle(H5Dopen2(file_, path.c_str(), access));
      const hid_t type = native_type(element_of(Hdf5Id(H5Dget_type(handle))));
      datasets_.emplace(path, Dataset{std::move(handle), type});
    }
    return datasets_.at(path);
  }

  void describe(hid_t object, Node& node) {
    std::vector<std::string> names;
    const H5A_operator2_t note = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/,
                                    void* list) {
      static_cast<decltype(names)*>(list)->emplace_back(name);
      return herr_t{0};
    };
    checked(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names));
    for (const std::string& name : names) {
      node.attributes[name] = datum_of(Hdf5Id(H5Aopen(object, name.c_str(), H5P_DEFAULT)), name);
    }
    if (H5Iget_type(object) != H5I_DATASET) return;
    node.type = element_of(Hdf5Id(H5Dget_type(object)));
    node.shape = shape_of(Hdf5Id(H5Dget_space(object)));
    check_size(node, file_bytes_);
    is_compressed_ |= H5Pget_nfilters(Hdf5Id(H5Dget_create_plist(object))) > 0;
  }

  Datum datum_of(hid_t attribute, const std::string& name) const {
    const Hdf5Id type(H5Aget_type(attribute));
    const Shape shape = shape_of(Hdf5Id(H5Aget_space(attribute)));
    const auto size = static_cast<std::int64_t>(std::max<std::size_t>(H5Tget_size(type), 1));
    if (!is_possible(shape, {}) || elements_in(shape) > file_bytes_ / size) {
      fail("its attribute \"", name, "\" is larger than the file");
    }
    const auto count = static_cast<std::size_t>(elements_in(shape));
    Datum datum{element_of(type), {}, {}, !shape.empty()};
    if (count == 0) return datum;
    if (H5Tget_class(type) == H5T_STRING) {
      datum.texts = texts_in(attribute, type, count);
    } else if (!datum.is_text()) {
      datum.bytes.resize(count * datum.type.bytes());
      checked(H5Aread(attribute, native_type(datum.type), datum.bytes.data()));
    }
    return datum;
  }

  std::int64_t file_bytes_;
  bool is_compressed_ = false;
  Hdf5Id file_;
  std::map<std::string, Dataset> datasets_;
};

}  // namespace

std::unique_ptr<ContainerReader> open_hdf5(const std::filesystem::path& path) {
  return std::make_unique<Hdf5Reader>(path);
}

}  // namespace haloark::detail
