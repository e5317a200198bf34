#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/array.hpp"

namespace support {

/// A View of rank 1 that an Archive can `write`, in the platform's memory or in the host's. By
/// default it has no storage.
template <class T, bool on_host = false>
class WholeView {
 public:
  WholeView() = default;
  WholeView(std::string label, const std::vector<T>& elements) : label_(std::move(label)) {
    if constexpr (on_host) {
      host_ = std::make_shared<std::vector<T>>(elements);
    } else {
      device_ = std::make_shared<Array<T>>(array_of(label_, elements));
    }
  }

  const std::string& label() const { return label_; }

  std::vector<T> values() const {
    if constexpr (!on_host) return device_ ? device_->values() : std::vector<T>();
    return host_ ? *host_ : std::vector<T>();
  }

  haloark::detail::AnyRankArray strided() const {
    haloark::detail::AnyRankArray array{.element = haloark::detail::element_type<T>()};
    array.strides[0] = sizeof(T);
    array.extents[0] = host_ ? std::ssize(*host_) : 0;
    if (host_) array.data = reinterpret_cast<std::byte*>(host_->data());
    if (device_) {
      array.data = device_->strided().data;
      array.extents[0] = device_->extent(0);
      array.place = device_->strided().place;
    }
    return array;
  }

 private:
  std::string label_;
  std::shared_ptr<Array<T>> device_;
  std::shared_ptr<std::vector<T>> host_;
};

}  // namespace support

template <class T, bool on_host>
struct haloark::detail::ViewTraits<support::WholeView<T, on_host>> {
  using View = support::WholeView<T, on_host>;
  using Element = T;
  static constexpr int rank = 1;
  static constexpr std::size_t dynamic_rank = 1;

  static AnyRankArray describe_whole(const View& view) { return view.strided(); }
  static std::string label(const View& view) { return view.label(); }
  static bool is_managed(const View& /*view*/) { return true; }
  static bool can_replace(const View& /*view*/) { return true; }
  static View allocate_whole(const std::string& name, const AnyRankArray& shape) {
    return {name, std::vector<T>(shape.extents[0])};
  }
};
