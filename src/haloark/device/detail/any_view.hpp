#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include "haloark/core/detail/in_place.hpp"
#include "haloark/core/detail/strided_array.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// Specialised for Kokkos Views; see kokkos/detail/view.hpp for the members. One whose StridedArray
/// is `mirrored` also has `claim` and `overwrite`.
template <class View>
struct ViewTraits {};

template <class View>
concept AView = requires { ViewTraits<std::remove_cvref_t<View>>::rank; };

/// How a View that grows is filled.
struct Growth {
  std::int64_t rows = 0;
  std::int64_t keep = 0;   // leading rows that are copied over
  bool zero_rest = false;  // or leave them uninitialised
};

/// Ends the refusal of a View that has fewer elements than its count.
inline constexpr const char* why_a_view_is_short =
    "; if a function that migrates or loads takes the Views by value, only its copies grow";

/// `View "label"`, for messages.
std::string view_name(const std::string& label);
/// These throw that kernels on `executor` cannot reach a View, and that a DualView needs a sync.
[[noreturn]] void refuse_unreachable(const std::string& label, Place place,
                                     const Executor& executor);
[[noreturn]] void refuse_stale(const std::string& label);
[[noreturn]] void refuse_rank(const std::string& label, int rank);

using GrowOwner = std::function<void(std::size_t)>;

class ViewHandle;
using AnyView = InPlace<ViewHandle, 240>;

/// A View of any type.
class ViewHandle {
 public:
  virtual ~ViewHandle() = default;
  virtual ViewHandle* copy_into(void* storage) const = 0;
  virtual bool runtime_alive() const = 0;

  virtual StridedArray describe() const = 0;
  /// For a field, whose View may have an index for its blocks too.
  virtual AnyRankArray describe_any_rank() const { return with_axes<max_object_rank>(describe()); }
  virtual std::string label() const = 0;
  virtual bool can_grow() const = 0;
  /// New storage for a View that can grow. See `grow`, which also keeps the elements.
  virtual AnyView allocate(const Growth& growth) const = 0;
  /// Sets the caller's variable to a result of `allocate` or `copy`. False if the types differ.
  virtual bool assign(const ViewHandle& other) const = 0;

  /// How the caller grows the View's owner, in place of those two; null unless they have said.
  virtual const GrowOwner* grow_owner() const { return nullptr; }

  /// The View as it is now, whatever becomes of the variable.
  virtual AnyView copy() const = 0;
  /// Where the caller's variable is; null for a copy.
  virtual const void* variable() const = 0;

  std::string name() const { return view_name(label()); }

  /// Throws unless kernels on `executor` can read the View, and write it if asked to.
  template <int Axes>
  void check_access(const Executor& executor, const BasicStridedArray<Axes>& array,
                    bool for_writing) const {
    if (!executor.reaches(array.place) || (for_writing && !array.writable))
      refuse(executor, array.place);
    if (array.mirrored && !claim(for_writing)) refuse_stale(label());
  }

  /// Throws unless the View has `rows` rows or can grow to that.
  void check_room(const StridedArray& array, std::uint64_t rows) const;

  /// False if the host's copy is the newer. Otherwise, for writing, that copy is marked as old.
  virtual bool claim(bool for_writing) const = 0;

 private:
  [[noreturn]] void refuse(const Executor& executor, Place place) const;
};

/// Held is a View, to keep it alive, or a reference to the caller's variable.
template <class Held>
class ViewHandleFor final : public ViewHandle {
  using Traits = ViewTraits<std::remove_cvref_t<Held>>;
  using Copy = ViewHandleFor<std::remove_cvref_t<Held>>;
  template <class>
  friend class ViewHandleFor;
  static constexpr bool is_variable = std::is_same_v<Held, std::remove_cvref_t<Held>&>;

 public:
  explicit ViewHandleFor(Held view) : view_(std::forward<Held>(view)) {}

  ViewHandle* copy_into(void* storage) const override { return new (storage) ViewHandleFor(*this); }
  bool runtime_alive() const override {
    return std::is_reference_v<Held> || Traits::runtime_alive();
  }

  StridedArray describe() const override {
    if constexpr (Traits::rank > max_view_rank) {
      refuse_rank(label(), Traits::rank);
    } else {
      return Traits::describe(view_);
    }
  }
  AnyRankArray describe_any_rank() const override {
    if constexpr (Traits::rank > max_view_rank) {
      return Traits::describe_whole(view_);
    } else {
      return with_axes<max_object_rank>(Traits::describe(view_));
    }
  }
  std::string label() const override { return Traits::label(view_); }
  bool can_grow() const override { return is_variable && Traits::can_grow(view_); }

  AnyView allocate([[maybe_unused]] const Growth& growth) const override {
    if constexpr (is_variable) {
      return AnyView(std::in_place_type<Copy>, Traits::allocate(view_, growth));
    } else {
      return copy();
    }
  }

  bool assign([[maybe_unused]] const ViewHandle& other) const override {
    if constexpr (is_variable) {
      if (const auto* const same = dynamic_cast<const Copy*>(&other)) {
        view_ = same->view_;
        return true;
      }
    }
    return false;
  }

  AnyView copy() const override { return AnyView(std::in_place_type<Copy>, std::as_const(view_)); }
  const void* variable() const override { return std::is_reference_v<Held> ? &view_ : nullptr; }

  bool claim([[maybe_unused]] bool for_writing) const override {
    if constexpr (requires { Traits::claim(view_, for_writing); }) {
      return Traits::claim(view_, for_writing);
    } else {
      return true;
    }
  }

 private:
  Held view_;
};

}  // namespace haloark::detail
