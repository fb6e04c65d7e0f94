#include "description/node.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace closwright::description {
namespace {

std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> keys(1);
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path.substr(i).starts_with("\\.")) {
      keys.back() += path[++i];
    } else if (path[i] == '.') {
      keys.emplace_back();
    } else {
      keys.back() += path[i];
    }
  }
  return keys;
}

Node& descend(Node& parent, const std::string& key, const Node& origin) {
  if (parent.kind == Node::Kind::list) {
    const std::int64_t index = base::located(origin.where(), "list index", [&] {
      return base::parse_integer(key, 0, std::ssize(parent.children));
    });
    if (index == std::ssize(parent.children)) parent.children.push_back({.file = origin.file});
    return parent.children[static_cast<std::size_t>(index)];
  }
  if (parent.kind == Node::Kind::scalar) {
    Node scalar = parent;
    scalar.key = short_form_key;
    parent.children.push_back(std::move(scalar));
  }
  parent.kind = Node::Kind::map;
  if (Node* child = parent.find(key)) return *child;
  parent.children.push_back({.key = key, .file = origin.file});
  return parent.children.back();
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return kind != Kind::map || found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view name) {
  const auto found = std::ranges::find(children, name, &Node::key);
  return kind != Kind::map || found == children.end() ? nullptr : &*found;
}

void apply_override(Node& root, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view path = base::trim(std::string_view(assignment).substr(0, equals));
  const std::string origin = fmt::format("--set {}", path);
  const std::vector<std::string> keys = split_path(path);
  if (equals == std::string::npos || std::ranges::any_of(keys, &std::string::empty)) {
    throw base::InputError({origin}, "this is not PATH=VALUE", "Write it as --set servers.gpu.count=64.");
  }
  if (!base::is_utf8(assignment))
    throw base::InputError({origin}, "this is not UTF-8", "Use a UTF-8 locale.");
  if (std::ssize(keys) > base::limits::yaml_depth) {
    throw base::InputError({origin},
                           fmt::format("the path is deeper than the limit of {}", base::limits::yaml_depth),
                           "Shorten it.");
  }
  Node value = parse_yaml(assignment.substr(equals + 1), origin, false);
  Node* target = &root;
  for (const std::string& key : keys) target = &descend(*target, key, value);
  value.key = target->key;
  *target = std::move(value);
}

Node overlay(Node below, const Node& above) {
  if (below.kind != Node::Kind::map || above.kind != Node::Kind::map) return above;
  for (const Node& child : above.children) {
    if (Node* same = below.find(child.key)) {
      *same = overlay(std::move(*same), child);
    } else {
      below.children.push_back(child);
    }
  }
  below.key = above.key;
  below.file = above.file;
  below.line = above.line;
  return below;
}

}  // namespace closwright::description
