#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/observed/observation.hpp"

/// A switch's config as a tree of statements, with no meaning given to them yet.
namespace closwright::formats {

struct Statement {
  int line = 0;
  std::vector<std::string> words;  ///< Never empty. A quoted text is one word, without its quotes.
  std::vector<Statement> children;

  /// Empty past the end.
  [[nodiscard]] std::string_view word(std::size_t index) const {
    return index < words.size() ? std::string_view(words[index]) : std::string_view();
  }

  /// Whether its words from `from` on begin with those of `pattern`, in which `*` stands for any one.
  [[nodiscard]] bool is(std::string_view pattern, std::size_t from = 0) const;
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> patterns, std::size_t from = 0) const;

  [[nodiscard]] bool has(std::string_view wanted) const;

  /// The word that follows `key`, or an empty one.
  [[nodiscard]] std::string_view after(std::string_view key) const;

  /// The first child that `is(pattern)`, or nullptr.
  [[nodiscard]] const Statement* find(std::string_view pattern) const;

  /// The second word of the child whose first is `name`: a SONiC field's value. Empty if there is none.
  [[nodiscard]] std::string_view field(std::string_view name) const;

  [[nodiscard]] std::string text() const;
};

/// The children of `root` are:
/// - sonic: tables {NAME}, with their keys {KEY}, with their fields {NAME, VALUE...}, whether the file is
///   nested or flat. A JSON list, or a field "NAME@", gives several values.
/// - cumulus: one for each line, without its "nv set". Any other line is there whole.
/// - frr, eos, huawei, h3c: commands, nested as they are indented, without comments and without "exit".
/// - nftables: tables, with their chains and sets, with their rules. Braces and commas in a rule are words.
/// - shell: the lines of a script that sets up Linux's interfaces, nested as they are indented.
struct SwitchConfig : Content {
  enum class Dialect : std::uint8_t { sonic, cumulus, frr, eos, huawei, h3c, nftables, shell };

  Dialect dialect = Dialect::sonic;
  std::string host;  ///< Empty if the text does not say.
  Statement root;
};

/// As `inspect` and `config --target` spell it.
std::string_view name_of(SwitchConfig::Dialect dialect);

std::optional<SwitchConfig::Dialect> config_dialect(const Capture& capture);

/// Throws InputError for broken JSON, unmatched braces, or nesting without end.
SwitchConfig parse_config(const Capture& capture, SwitchConfig::Dialect dialect);

/// Its observations are of the kinds "sonic-config", "cumulus-config" and so on.
extern const Reader switch_config_reader;

}  // namespace closwright::formats
