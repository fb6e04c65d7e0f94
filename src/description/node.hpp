#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace closwright::description {

/// A YAML value that remembers where it was written.
struct Node {
  enum class Kind : std::uint8_t { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string text;
  std::vector<Node> children;
  std::string key;  ///< Its name in the map that holds it.
  std::shared_ptr<const std::string> file;
  int line = 0;  ///< Of its key, if it has one.

  [[nodiscard]] base::Location where() const { return {file ? *file : "", line}; }
  [[nodiscard]] const Node* find(std::string_view name) const;
  [[nodiscard]] Node* find(std::string_view name);
};

/// The key under which a scalar is kept when keys are added beside it. After `switch: sn5600`,
/// `--set switch.buffer=8MB` must mean that switch with another buffer.
inline constexpr std::string_view short_form_key = "\x01short form";

/// Parses one YAML document. Repeated keys, and nesting or size beyond the limits, are InputErrors.
/// With `count_lines` off, as for a command-line argument, every line number is 0.
Node parse_yaml(const std::string& text, const std::string& file, bool count_lines = true);

/// Applies one `--set PATH=VALUE`: replaces the node at a dotted path, creating those that are missing.
/// A list item is addressed by its index, and `\.` is a dot within a key.
void apply_override(Node& root, const std::string& assignment);

/// The node as YAML text.
std::string to_yaml(const Node& node);

/// `below` with the keys of `above` laid over it, maps being merged key by key.
Node overlay(Node below, const Node& above);

}  // namespace closwright::description
