#pragma once

namespace haloark {

/// Specialise this to give a type a version, or the name by which an Archive knows it:
///
///     template <> struct haloark::ObjectTraits<Bunch> {
///       static constexpr unsigned version = 2;
///       static constexpr const char* name = "Beam";
///     };
///
/// A `serialize` that takes a version is given the one that was written, which is 0 by default. A
/// name lets a type that has been renamed read what was written before.
template <class T>
struct ObjectTraits {};

/// How deep calls of `serialize` may nest, as in a tree.
inline constexpr int max_object_depth = 64;

}  // namespace haloark
