#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <cstring>

#include "haloark/formats/detail/hdf5_handle.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::detail {
namespace {

using namespace hdf5;

/// The names of a complex number's real and imaginary parts, if the type is one.
std::optional<std::array<std::string, 2>> complex_parts(hid_t type) {
  if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2) return std::nullopt;
  std::array<std::string, 2> names;
  for (unsigned member = 0; member < 2; ++member) {
    char* const name = H5Tget_member_name(type, member);
    if (name == nullptr) throw_cause();
    const std::string text = name;
    H5free_memory(name);
    if (H5Tget_member_class(type, member) != H5T_FLOAT) return std::nullopt;
    for (const char* real : {"r", "re", "real", "Re"}) {
      if (text == real) names[0] = text;
    }
    for (const char* imaginary : {"i", "im", "imag", "Im"}) {
      if (text == imaginary) names[1] = text;
    }
  }
  return names[0].empty() || names[1].empty() ? std::nullopt : std::optional(names);
}

/// The type in which we read such elements; opaque if they are not plain numbers.
ElementType element_of(hid_t type) {
  const std::size_t bytes = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_FLOAT:
      if (bytes > 8) return element_type<long double>();
      return bytes > 4 ? element_type<double>() : element_type<float>();
    case H5T_COMPOUND:
      if (bytes > 16 || !complex_parts(type)) return {};
      return bytes > 8 ? element_type<std::complex<double>>() : element_type<std::complex<float>>();
    case H5T_ENUM:  // as h5py and openPMD-api store booleans
    case H5T_INTEGER:
      if (bytes > 8) return {};
      return {H5Tget_sign(type) == H5T_SGN_NONE ? Number::unsigned_integer : Number::signed_integer,
              static_cast<std::uint8_t>(std::bit_ceil(bytes)), 1};
    default: return {};
  }
}

Hdf5Id type_to_read(hid_t stored) {
  const auto parts = complex_parts(stored).value_or(std::array<std::string, 2>{});
  return native_type(element_of(stored), parts[0], parts[1]);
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

/// The corners of the chunks that have been written. Nothing if finding them would take longer than
/// reading the whole.
std::optional<std::vector<Shape>> written_chunks(hid_t dataset, hid_t space, const Shape& chunk) {
  hsize_t count = 0;
  checked(H5Dget_num_chunks(dataset, space, &count));
  const auto all = static_cast<hsize_t>(checked(H5Sget_simple_extent_npoints(space)));
  if (count >= all / elements_in(chunk)) return std::nullopt;
  std::vector<Shape> corners;
#if H5_VERSION_GE(1, 14, 1)
  std::function<void(const hsize_t*)> add = [&](const hsize_t* corner) {
    corners.emplace_back(corner, corner + chunk.size());
  };
  const H5D_chunk_iter_op_t note = [](const hsize_t* corner, unsigned /*filters*/,
                                      haddr_t /*address*/, hsize_t /*bytes*/, void* call) {
    (*static_cast<decltype(add)*>(call))(corner);
    return 0;
  };
  checked(H5Dchunk_iter(dataset, H5P_DEFAULT, note, &add));
#else
  // Each call counts through the chunks before it.
  if (count > 0 && count > all / count) return std::nullopt;
  std::vector<hsize_t> corner(H5S_MAX_RANK);
  for (hsize_t i = 0; i < count; ++i) {
    checked(H5Dget_chunk_info(dataset, space, i, corner.data(), nullptr, nullptr, nullptr));
    corners.emplace_back(corner.begin(), corner.begin() + std::ssize(chunk));
  }
#endif
  return corners;
}

class Hdf5Reader final : public ContainerReader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& path)
      : ContainerReader(path),
        file_bytes_(static_cast<std::int64_t>(std::filesystem::file_size(path))) {
    guarded("", [&] { file_ = Hdf5Id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, serial_access())); });
  }

  void list(const std::string& path, Depth depth, Tree& tree) override {
    if (!reaches(path, tree)) return;
    if (depth == Depth::all) return walk(path, tree);
    guarded(path, [&] {
      const Hdf5Id object = open_object(path);
      describe(object, tree[path]);
      if (depth == Depth::node || H5Iget_type(object) != H5I_GROUP) return;
      std::vector<std::string> children;
      follow_links(object, path, tree, children);
      for (const std::string& child : children) tree[child];
    });
  }

  std::vector<Slab> blocks(const std::string& path, int /*step*/) override {
    std::vector<Slab> slabs;
    guarded(path, [&] {
      const hid_t dataset = open(path).handle;
      const Hdf5Id space(H5Dget_space(dataset));
      const Hdf5Id creation(H5Dget_create_plist(dataset));
      const Shape whole = shape_of(space);
      const H5D_layout_t layout = H5Pget_layout(creation);
      const bool is_unwritten = layout == H5D_CONTIGUOUS && H5Dget_storage_size(dataset) == 0 &&
                                H5Pget_external_count(creation) == 0;
      if (!is_unwritten) slabs = {{Shape(whole.size()), whole}};
      if (layout != H5D_CHUNKED) return;
      std::vector<hsize_t> sides(whole.size());
      checked(H5Pget_chunk(creation, static_cast<int>(sides.size()), sides.data()));
      const Shape chunk(sides.begin(), sides.end());
      const auto corners = written_chunks(dataset, space, chunk);
      if (!corners) return;
      slabs.clear();
      for (const Shape& corner : *corners) slabs.push_back({corner, chunk});
    });
    return slabs;
  }

  void read_fill(const std::string& path, std::byte* element) override {
    guarded(path, [&] {
      const Dataset& dataset = open(path);
      const Hdf5Id creation(H5Dget_create_plist(dataset.handle));
      H5D_fill_value_t fill{};
      checked(H5Pfill_value_defined(creation, &fill));
      if (fill == H5D_FILL_VALUE_USER_DEFINED && !dataset.leaves_holes)
        checked(H5Pget_fill_value(creation, dataset.type_in_memory, element));
    });
  }

  void read(const std::string& path, int /*step*/, const Slab& slab, std::byte* to) override try {
    guarded(path, [&] {
      const auto& [dataset, type, leaves_holes] = open(path);
      if (leaves_holes) std::fill_n(to, elements_in(slab.count) * H5Tget_size(type), std::byte{});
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
    Hdf5Id type_in_memory;
    bool leaves_holes;  // a read does not touch the elements that were never written
  };

  std::int64_t file_bytes() const override { return file_bytes_; }

  Hdf5Id open_object(const std::string& path) const {
    return Hdf5Id(H5Oopen(file_, path.empty() ? "/" : path.c_str(), H5P_DEFAULT));
  }

  /// Whether the path leads through groups of this file to something. What is in the way is listed
  /// as unreadable.
  bool reaches(const std::string& path, Tree& found) const {
    bool is_there = true;
    for (std::size_t end = 0; is_there && end < path.size();) {
      end = std::min(path.find('/', end + 1), path.size());
      const std::string part = path.substr(0, end);
      guarded(part, [&] {
        is_there = checked(H5Lexists(file_, part.c_str(), H5P_DEFAULT)) > 0;
        if (!is_there) return;
        H5L_info_t link{};
        checked(H5Lget_info(file_, part.c_str(), &link, H5P_DEFAULT));
        is_there = link.type != H5L_TYPE_EXTERNAL &&
                   checked(H5Oexists_by_name(file_, part.c_str(), H5P_DEFAULT)) > 0 &&
                   (part == path || H5Iget_type(open_object(part)) == H5I_GROUP);
        if (!is_there) found[part].shape.emplace();
      });
    }
    return is_there;
  }

  /// Links are followed, since a writer may store a record once for several iterations.
  void walk(const std::string& start, Tree& found) {
    const std::size_t most = (1U << 18U) + file_bytes_ / 128;
    std::vector<std::string> waiting{start};
    std::vector<std::string> groups_above;
    std::string root;
    guarded("", [&] { root = identity_of(open_object("")); });
    while (!waiting.empty()) {
      const std::string path = std::move(waiting.back());
      waiting.pop_back();
      guarded(path, [&] {
        if (!path.empty() && checked(H5Oexists_by_name(file_, path.c_str(), H5P_DEFAULT)) == 0) {
          found[path].shape.emplace();  // a link to nothing is listed as unreadable
          return;
        }
        const Hdf5Id object = open_object(path);
        const std::string identity = identity_of(object);
        groups_above.resize(std::ranges::count(path, '/'), root);
        if (std::ranges::find(groups_above, identity) != groups_above.end()) return;  // a loop
        describe(object, found[path]);
        if (H5Iget_type(object) != H5I_GROUP) return;
        groups_above.push_back(identity);
        follow_links(object, path, found, waiting);
        if (found.nodes().size() + waiting.size() > most) fail("its links lead to too many paths");
      });
    }
  }

  template <class Work>
  void guarded(const std::string& path, const Work& work) const {
    const SilencedErrors silenced;
    if (const auto cause = failure_of(work)) fail_reading(path, *cause);
  }

  /// Opening is slow, and each compressed dataset that is open has a cache. A position and its
  /// offset are read in turns, so those two must fit.
  const Dataset& open(const std::string& path) {
    const std::size_t most_open = is_compressed ? 2 : 8;
    const std::size_t cache_bytes = (24 << 20) / most_open;
    if (!datasets_.contains(path)) {
      if (datasets_.size() >= most_open) datasets_.clear();
      const Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
      checked(H5Pset_chunk_cache(access, 10007, cache_bytes, H5D_CHUNK_CACHE_W0_DEFAULT));
      Hdf5Id handle(H5Dopen2(file_, path.c_str(), access));
      Hdf5Id type = type_to_read(Hdf5Id(H5Dget_type(handle)));
      const Hdf5Id creation(H5Dget_create_plist(handle));
      H5D_fill_time_t fill{};
      H5D_alloc_time_t allocation{};
      checked(H5Pget_fill_time(creation, &fill));
      checked(H5Pget_alloc_time(creation, &allocation));
      datasets_.emplace(path,
                        Dataset{std::move(handle), std::move(type),
                                fill == H5D_FILL_TIME_NEVER && allocation != H5D_ALLOC_TIME_EARLY});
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
    if (!is_possible(*node.shape, node.type)) node = {node.attributes, Shape{}};
    is_compressed |= H5Pget_nfilters(Hdf5Id(H5Dget_create_plist(object))) > 0;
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
      checked(H5Aread(attribute, type_to_read(type), datum.bytes.data()));
    }
    return datum;
  }

  std::int64_t file_bytes_;

  Hdf5Id file_;
  std::map<std::string, Dataset> datasets_;
};

}  // namespace

std::unique_ptr<ContainerReader> open_hdf5(const std::filesystem::path& path) {
  return std::make_unique<Hdf5Reader>(path);
}

}  // namespace haloark::detail
