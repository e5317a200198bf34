#include "haloark/formats/detail/tree.hpp"

#include <functional>
#include <numeric>
#include <sstream>

namespace haloark::detail {

std::vector<Wide> Datum::numbers() const {
  std::vector<Wide> all(is_text() ? 0 : size());
  read_numbers(type, bytes.data(), type.bytes(), all);
  return all;
}

std::vector<Wide> Node::numbers(const std::string& key) const {
  return attributes.contains(key) ? attributes.at(key).numbers() : std::vector<Wide>();
}

Wide Node::number(const std::string& key, Wide otherwise) const {
  const std::vector<Wide> all = numbers(key);
  return all.empty() ? otherwise : all.front();
}

std::vector<std::string> Node::texts(const std::string& key) const {
  return attributes.contains(key) ? attributes.at(key).texts : std::vector<std::string>();
}

std::string Node::text(const std::string& key) const {
  const std::vector<std::string> all = texts(key);
  return all.empty() ? "" : all.front();
}

Node& Tree::operator[](const std::string& path) {
  for (std::string above = path; nodes_.emplace(above, Node{}).second;) {
    above.resize(above.rfind('/'));
  }
  return nodes_.at(path);
}

const Node* Tree::find(const std::string& path) const {
  const auto found = nodes_.find(path);
  return found == nodes_.end() ? nullptr : &found->second;
}

void Tree::erase(const std::string& path) {
  nodes_.erase(nodes_.lower_bound(path + '/'), nodes_.lower_bound(path + char{'/' + 1}));
  nodes_.erase(path);
}

std::vector<std::string> Tree::children(const std::string& path) const {
  const std::string prefix = path + '/';
  std::vector<std::string> names;
  for (auto node = nodes_.lower_bound(prefix);
       node != nodes_.end() && node->first.starts_with(prefix); ++node) {
    if (node->first.find('/', prefix.size()) != std::string::npos) continue;
    names.push_back(node->first.substr(prefix.size()));
  }
  return names;
}

std::int64_t Tree::bytes() const {
  std::int64_t sum = 0;
  for (const auto& [path, node] : nodes_) {
    if (node.shape) sum += node.written.value_or(elements_in(*node.shape)) * node.type.bytes();
  }
  return sum;
}

std::string clean_path(const std::string& path) {
  std::istringstream names(path);
  std::string clean;
  for (std::string name; std::getline(names, name, '/');) {
    if (!name.empty() && name != ".") clean += '/' + name;
  }
  return clean;
}

std::int64_t elements_in(const Shape& shape) {
  return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

}  // namespace haloark::detail
