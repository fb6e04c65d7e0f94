#pragma once

#include <string>
#include <vector>

#include "description/node.hpp"
#include "tenancy/outline.hpp"
#include "tenancy/saved_text.hpp"

namespace closwright::tenancy {

/// A YAML file that is edited in place: every byte outside a change stays. Each edit is parsed again, and
/// throws InputError unless it has changed the one value and nothing else, as it may with anchors.
class Document {
 public:
  using Path = std::vector<std::string>;

  Document(const std::string& bytes, const std::string& file);

  [[nodiscard]] std::string bytes() const { return saved_.bytes(); }

  /// As `base::read_text` would give it.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] const description::Node* find(const Path& path) const;

  /// Whether a key has neither a value nor a comment.
  [[nodiscard]] bool is_bare(const Path& path) const;

  /// Gives a key this value. A new key goes last, in its neighbours' style. Its map must be there.
  void set(const Path& path, const description::Node& value);

  /// Comments on the key's own lines go with it.
  void erase(const Path& path);

 private:
  [[nodiscard]] const Outline& outline_at(const Path& path, std::size_t depth) const;
  [[nodiscard]] std::size_t line_start(std::size_t at) const;
  [[nodiscard]] std::size_t line_end(std::size_t at) const;
  [[nodiscard]] std::size_t column(std::size_t at) const { return at - line_start(at); }
  [[nodiscard]] std::string block_entry(const description::Node& entry, std::size_t indent,
                                        bool spread) const;
  void append(const Outline& map, const description::Node& entry, bool top);
  void replace(const Outline& old, const description::Node& value);
  void erase_from_flow(const Outline& map, const Outline& entry);
  void confirm(const Path& path, const description::Node& wanted);
  [[noreturn]] void refuse(const Path& path) const;

  SavedText saved_;
  std::string newline_;
  description::Node tree_;
  Outline outline_;
};

/// A value as YAML on one line.
std::string one_line(const description::Node& value);

}  // namespace closwright::tenancy
