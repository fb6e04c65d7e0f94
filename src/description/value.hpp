#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/finding.hpp"
#include "description/node.hpp"

namespace closwright::description {

/// What every part of one description is read with.
struct Reading {
  std::filesystem::path folder;  ///< Paths are relative to it.
  base::Findings findings;
  std::vector<std::filesystem::path> files;      ///< Those that keys have named.
  std::vector<std::filesystem::path> unwritten;  ///< Files that are about to exist, and are not opened.

  [[nodiscard]] bool is_unwritten(const std::filesystem::path& path) const {
    return std::ranges::count(unwritten, path.lexically_normal()) > 0;
  }
};

/// A node on its way to becoming a typed value: it knows its dotted path, and so can word its own errors.
struct Value {
  const Node& node;
  Reading& reading;
  const Value* parent = nullptr;
  std::size_t index = 0;  ///< Within a parent that is a list.

  [[nodiscard]] Value child(const Node& below, std::size_t position = 0) const {
    return {below, reading, this, position};
  }

  /// The same place in the description, holding another node.
  [[nodiscard]] Value holding(const Node& other) const { return {other, reading, parent, index}; }

  [[nodiscard]] bool has(std::string_view key) const { return node.find(key) != nullptr; }
  [[nodiscard]] std::string path() const;

  /// Its text. Fails, saying that `expected` belongs here, unless it is a scalar.
  [[nodiscard]] const std::string& scalar(std::string_view expected) const;

  [[noreturn]] void fail(std::string_view cause, std::string_view remedy) const;

  /// Fails at the line of one of its keys, or at its own if that key is absent.
  [[noreturn]] void fail_at(std::string_view key, std::string_view cause, std::string_view remedy) const;

  /// Fails because it is not `expected`.
  [[noreturn]] void fail_kind(std::string_view expected, std::string_view remedy) const;
};

}  // namespace closwright::description
