#include "haloark/formats/detail/hdf5_structure.hpp"

#include <algorithm>
#include <array>

#include "haloark/formats/detail/hdf5_handle.hpp"

namespace haloark::detail::hdf5 {
namespace {

/// New nodes wait under this group, at their own paths. No reader looks there.
constexpr const char* unfinished = "/haloarkUnfinished";

/// Strings have a fixed length, as openPMD demands.
void write_attribute(hid_t object, const std::string& name, const Datum& datum) {
  if (checked(H5Aexists(object, name.c_str())) > 0) checked(H5Adelete(object, name.c_str()));
  const Hdf5Id type = datum.is_text() ? Hdf5Id(H5Tcopy(H5T_C_S1)) : native_type(datum.type);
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

/// A sparse array has small cubes, so that little but its patches takes room.
Shape sparse_chunk(Shape shape) {
  constexpr std::array<std::int64_t, 3> sides{4096, 64, 16};
  for (std::int64_t& side : shape) side = std::min(side, sides.at(shape.size() - 1));
  return shape;
}

/// One that grows has whole rows, or even parts of one.
Shape growing_chunk(const Node& node, Shape shape) {
  const std::int64_t rows = std::exchange(shape.front(), 1);
  std::int64_t room = (4 << 20) / node.type.bytes();
  for (auto side = shape.rbegin(); side + 1 != shape.rend(); ++side) {
    const std::int64_t cuts = (*side + room - 1) / room;
    *side = (*side + cuts - 1) / cuts;
    room /= *side;
  }
  const std::int64_t least =
      std::max<std::int64_t>(4096 / (elements_in(shape) * node.type.bytes()), 1);
  shape.front() = std::min(std::max(rows / 8, least), room);
  return shape;
}

Hdf5Id create_dataset(hid_t file, const std::string& path, const Node& node, const Shape& shape) {
  const Hdf5Id creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  if (!node.is_sparse()) {
    checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  }
  const auto axes = static_cast<int>(shape.size());
  if (node.grows || node.is_sparse())
    checked(
        H5Pset_chunk(creation, axes,
                     sizes(node.grows ? growing_chunk(node, shape) : sparse_chunk(shape)).data()));
  std::vector<hsize_t> most = sizes(shape);
  if (node.grows) most.front() = H5S_UNLIMITED;
  const Hdf5Id space = node.grows ? Hdf5Id(H5Screate_simple(axes, sizes(shape).data(), most.data()))
                                  : space_of(shape);
  const Hdf5Id with_parents(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_create_intermediate_group(with_parents, 1));
  return Hdf5Id(H5Dcreate2(file, path.c_str(), native_type(node.type), space, with_parents,
                           creation, H5P_DEFAULT));
}

Hdf5Id open_object(hid_t file, const std::string& path) {
  return Hdf5Id(H5Oopen(file, path.empty() ? "/" : path.c_str(), H5P_DEFAULT));
}

void describe(hid_t object, const Node& node) {
  if (node.last_rows && node.shape) {
    checked(H5Dset_extent(object, sizes(*node.shape).data()));
    Slab rows{Shape(node.shape->size()), *node.shape};
    rows.count.front() = 1;
    rows.count.front() =
        static_cast<std::int64_t>(node.last_rows->size()) / elements_in(rows.count);
    rows.start.front() = node.shape->front() - rows.count.front();
    if (rows.count.front() > 0)
      checked(H5Dwrite(object, native_type(node.type), space_of(rows.count),
                       selection(object, rows), H5P_DEFAULT, node.last_rows->bytes.data()));
  }
  for (const auto& [key, datum] : node.attributes) write_attribute(object, key, datum);
}

void create(hid_t file, const std::string& path, const Node& node) {
  if (!node.link.empty()) {
    checked(H5Lcreate_soft(node.link.c_str(), file, path.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    return;
  }
  if (node.shape) return describe(create_dataset(file, path, node, *node.shape), node);
  if (path.empty()) return describe(open_object(file, path), node);
  const Hdf5Id creation(H5Pcreate(H5P_GROUP_CREATE));
  if (node.keeps_order)
    checked(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  describe(Hdf5Id(H5Gcreate2(file, path.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT)), node);
}

/// Copies it part by part, each as large as a chunk.
void copy_to_first_row(hid_t from, hid_t to, const Node& node, const Shape& shape) {
  const Hdf5Id type = native_type(node.type);
  const Shape chunk = growing_chunk(node, shape);
  std::vector<std::byte> bytes;
  for (Shape at(shape.size()); at.front() == 0;) {
    Slab part{at, Shape(shape.size(), 1)};
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
      part.count[axis] = std::min(chunk[axis], shape[axis] - at[axis]);
    bytes.resize(elements_in(part.count) * node.type.bytes());
    const Slab old{{at.begin() + 1, at.end()}, {part.count.begin() + 1, part.count.end()}};
    checked(
        H5Dread(from, type, space_of(old.count), selection(from, old), H5P_DEFAULT, bytes.data()));
    checked(
        H5Dwrite(to, type, space_of(part.count), selection(to, part), H5P_DEFAULT, bytes.data()));
    std::size_t axis = shape.size() - 1;
    for (; axis > 0 && at[axis] + chunk[axis] >= shape[axis]; --axis) at[axis] = 0;
    at[axis] += chunk[axis];
  }
}

/// Its parent must exist.
bool exists(hid_t file, const std::string& path) {
  return path.empty() || checked(H5Lexists(file, path.c_str(), H5P_DEFAULT)) > 0;
}

Hdf5Id open_to_change(const std::filesystem::path& path) {
  return Hdf5Id(H5Fopen(path.c_str(), H5F_ACC_RDWR, serial_access()));
}

/// The file's own tables lead to the new nodes only once those are written, so a kill leaves no
/// link to nothing.
void lay_out_aside(const std::filesystem::path& file, const Tree& tree) {
  Hdf5Id handle = open_to_change(file);
  Hdf5Id aside(H5Gcreate_anon(handle, H5P_DEFAULT, H5P_DEFAULT));
  for (const auto& [path, node] : tree.nodes()) {
    if (!node.grows && !path.empty()) {
      create(aside, '.' + path, node);
    } else if (node.shape && node.takes_over) {
      copy_to_first_row(open_object(handle, path),
                        create_dataset(aside, '.' + path, node, *node.shape), node, *node.shape);
    } else if (node.shape && !node.last_rows) {
      checked(H5Dset_extent(open_object(handle, path), sizes(*node.shape).data()));
    }
  }
  checked(H5Fflush(handle, H5F_SCOPE_LOCAL));
  // A kill may have left one whose nodes are linked twice, so they are never freed.
  if (exists(handle, unfinished)) {
    checked(H5Oincr_refcount(open_object(handle, unfinished)));
    checked(H5Ldelete(handle, unfinished, H5P_DEFAULT));
  }
  checked(H5Olink(aside, handle, unfinished, H5P_DEFAULT, H5P_DEFAULT));
  aside.close();
  handle.close();
}

}  // namespace

std::string place_of(const std::string& path, const Node& node, Writing writing) {
  return writing == Writing::anew || (node.grows && !node.takes_over) ? path : unfinished + path;
}

void claim_whole_length(const std::filesystem::path& file) {
  Hdf5Id handle = open_to_change(file);
  checked(H5Fincrement_filesize(handle, 0));
  handle.close();
}

void lay_out(const std::filesystem::path& file, const Tree& tree, Writing writing) {
  if (writing == Writing::appending) return lay_out_aside(file, tree);
  Hdf5Id handle(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, serial_access()));
  for (const auto& [path, node] : tree.nodes()) create(handle, path, node);
  handle.close();
}

// A parent comes before its children, so a new one has brought them along when their turn comes.
void publish(const std::filesystem::path& file, const Tree& tree) {
  Hdf5Id handle = open_to_change(file);
  std::vector<const std::string*> moved;
  for (const auto& [path, node] : tree.nodes()) {
    if (node.takes_over) checked(H5Ldelete(handle, path.c_str(), H5P_DEFAULT));
    if (!exists(handle, path)) {
      checked(H5Lmove(handle, (unfinished + path).c_str(), handle, path.c_str(), H5P_DEFAULT,
                      H5P_DEFAULT));
      moved.push_back(&path);
    } else if (node.link.empty() && std::ranges::none_of(moved, [&](const std::string* above) {
                 return is_within(path, *above);
               })) {
      describe(open_object(handle, path), node);
    }
  }
  checked(H5Fflush(handle, H5F_SCOPE_LOCAL));
  checked(H5Ldelete(handle, unfinished, H5P_DEFAULT));
  handle.close();
}

}  // namespace haloark::detail::hdf5
