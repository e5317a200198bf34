#include "haloark/device/attribute.hpp"

#include <memory>

#include "haloark/core/detail/fail.hpp"

namespace haloark {
namespace detail {
namespace {

class GrowingView final : public ViewHandle {
 public:
  GrowingView(const AnyView& view, GrowOwner grow)
      : state_(std::make_shared<const State>(State{view, std::move(grow)})) {}

  const GrowOwner* grow_owner() const override { return &state_->grow; }
  bool can_grow() const override { return true; }
  ViewHandle* copy_into(void* storage) const override { return new (storage) GrowingView(*this); }
  bool runtime_alive() const override { return true; }

  StridedArray describe() const override { return view().describe(); }
  std::string label() const override { return view().label(); }
  AnyView allocate(const Growth& growth) const override { return view().allocate(growth); }
  bool assign(const ViewHandle& other) const override { return view().assign(other); }
  AnyView copy() const override { return view().copy(); }
  const void* variable() const override { return view().variable(); }
  bool claim(bool for_writing) const override { return view().claim(for_writing); }

 private:
  struct State {
    AnyView view;
    GrowOwner grow;
  };

  const ViewHandle& view() const { return *state_->view; }

  std::shared_ptr<const State> state_;
};

}  // namespace

void check_own_variables(std::span<const Attribute> attributes) {
  constexpr std::size_t most_in_a_loop = 32;  // which keeps a long list from taking quadratic time
  for (std::size_t i = 1; i < attributes.size(); ++i) {
    for (std::size_t k = i > most_in_a_loop ? i - most_in_a_loop : 0; k < i; ++k) {
      if (attributes[i].variable().is_reused_in(attributes[k].variable()))
        fail("the list's Views number ", k + 1, " and ", i + 1, why_a_variable_is_reused);
    }
  }
}

}  // namespace detail

Attribute growing(const Attribute& view, std::function<void(std::size_t)> grow) {
  if (view.view().variable() == nullptr) {
    detail::fail(view.view().name(),
                 " is a temporary, but `growing` needs a variable that its function can set");
  }
  Attribute owned = view;
  owned.view_ =
      detail::AnyView(std::in_place_type<detail::GrowingView>, view.view_, std::move(grow));
  return owned;
}

}  // namespace haloark
