#pragma once

#include <cstdint>
#include <exception>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include "haloark/core/descriptor.hpp"
#include "haloark/core/in_place.hpp"
#include "haloark/device/device.hpp"

namespace haloark::detail {

/// Specialised for Kokkos Views, with `describe`, `label`, `can_grow`, `allocate` and
/// `runtime_alive`. One whose Descriptor is `mirrored` also has `claim`.
template <class View>
struct ViewTraits {};

template <class View>
concept AView = requires { &ViewTraits<std::remove_cvref_t<View>>::describe; };

/// How a View that grows is filled.
struct Growth {
  std::int64_t rows = 0;
  std::int64_t keep = 0;   // leading rows that are copied over
  bool zero_rest = false;  // or leave them uninitialised
};

/// Ends the refusal of a View that has fewer elements than its count.
inline constexpr const char* why_a_view_is_short =
    "; if a function that migrates or loads takes the Views by value, only its copies grow";

class ViewHandle;
using AnyView = InPlace<ViewHandle, 240>;

/// A View of any type.
class ViewHandle {
 public:
  virtual ~ViewHandle() = default;
  virtual ViewHandle* copy_into(void* storage) const = 0;
  virtual bool runtime_alive() const = 0;

  virtual Descriptor describe() const = 0;
  virtual std::string label() const = 0;
  virtual bool can_grow() const = 0;
  /// Gives the caller's variable new storage. The copy is done on return.
  virtual void grow(const Device& device, const Growth& growth) const = 0;
  /// Makes the caller's variable a copy of another's. False unless the two have one type.
  virtual bool assign(const ViewHandle& other) const = 0;

  /// The View as it is now, whatever becomes of the variable.
  virtual AnyView copy() const = 0;
  /// Where the caller's variable is; null for a copy.
  virtual const void* variable() const = 0;

  /// `View "label"`, for messages.
  std::string name() const;

  /// Throws unless kernels on `device` can read the View, and write it if asked to.
  void check_access(const Device& device, const Descriptor& array, bool for_writing) const {
    if (!device.reaches(array.place) || (for_writing && !array.writable)) refuse(device, array);
    if (array.mirrored && !claim(for_writing)) refuse_stale();
  }

  /// Throws unless the View has `rows` rows or can grow to that.
  void check_room(const Descriptor& array, std::uint64_t rows) const;

 protected:
  /// False if the host's copy is the newer. Otherwise, for writing, that copy is marked as old.
  virtual bool claim(bool for_writing) const = 0;
  [[noreturn]] void refuse_growth(const Growth& growth, const std::exception& cause) const;
  static void copy_rows(const Device& device, const Descriptor& to, const Descriptor& from,
                        std::int64_t count);

 private:
  [[noreturn]] void refuse(const Device& device, const Descriptor& array) const;
  [[noreturn]] void refuse_stale() const;
};

/// Held is a View, to keep it alive, or a reference to the caller's variable.
template <class Held>
class ViewHandleFor final : public ViewHandle {
  using Traits = ViewTraits<std::remove_cvref_t<Held>>;
  static constexpr bool is_variable = std::is_same_v<Held, std::remove_cvref_t<Held>&>;

 public:
  explicit ViewHandleFor(Held view) : view_(std::forward<Held>(view)) {}

  ViewHandle* copy_into(void* storage) const override { return new (storage) ViewHandleFor(*this); }
  bool runtime_alive() const override {
    return std::is_reference_v<Held> || Traits::runtime_alive();
  }

  Descriptor describe() const override { return Traits::describe(view_); }
  std::string label() const override { return Traits::label(view_); }
  bool can_grow() const override { return is_variable && Traits::can_grow(view_); }

  void grow([[maybe_unused]] const Device& device,
            [[maybe_unused]] const Growth& growth) const override {
    if constexpr (is_variable) {
      const auto larger = [&] {
        try {
          return Traits::allocate(view_, growth);
        } catch (const std::exception& error) {
          refuse_growth(growth, error);
        }
      }();
      copy_rows(device, Traits::describe(larger), describe(), growth.keep);
      view_ = larger;
    }
  }

  bool assign([[maybe_unused]] const ViewHandle& other) const override {
    if constexpr (is_variable) {
      if (const auto* const same = dynamic_cast<const ViewHandleFor*>(&other)) {
        view_ = same->view_;
        return true;
      }
    }
    return false;
  }

  AnyView copy() const override {
    return AnyView(std::in_place_type<ViewHandleFor<std::remove_cvref_t<Held>>>,
                   std::as_const(view_));
  }
  const void* variable() const override { return std::is_reference_v<Held> ? &view_ : nullptr; }

 private:
  bool claim([[maybe_unused]] bool for_writing) const override {
    if constexpr (requires { Traits::claim(view_, for_writing); }) {
      return Traits::claim(view_, for_writing);
    } else {
      return true;
    }
  }

  Held view_;
};

}  // namespace haloark::detail
