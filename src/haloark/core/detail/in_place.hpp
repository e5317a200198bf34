#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace haloark::detail {

/// A copyable object of some class derived from Base, stored without touching the heap.
///
/// Base has `Base* copy_into(void*) const` and `bool runtime_alive() const`. An object whose
/// runtime has ended is abandoned, since destroying a View after Kokkos::finalize aborts.
template <class Base, std::size_t Bytes>
class InPlace {
 public:
  template <class Derived, class... Arguments>
  explicit InPlace(std::in_place_type_t<Derived> /*type*/, Arguments&&... arguments)
      : object_(new(storage_) Derived(std::forward<Arguments>(arguments)...)) {
    static_assert(sizeof(Derived) <= Bytes && alignof(Derived) <= alignof(std::max_align_t));
  }

  InPlace(const InPlace& other) : object_(other.object_->copy_into(storage_)) {}

  InPlace& operator=(const InPlace& other) {
    if (this != &other) {
      destroy();
      object_ = other.object_->copy_into(storage_);
    }
    return *this;
  }

  ~InPlace() { destroy(); }

  const Base& operator*() const { return *object_; }
  const Base* operator->() const { return object_; }

 private:
  void destroy() {
    if (object_->runtime_alive()) object_->~Base();
  }

  alignas(std::max_align_t) std::byte storage_[Bytes];
  Base* object_;
};

}  // namespace haloark::detail
