#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/target.hpp"

/// Configs that are a tree of indented commands.
namespace closwright::config::cli {

/// A command, and those given in the mode that it enters. A whole config is a block without a line.
struct Block {
  std::string line;
  std::vector<Block> children;

  /// The reference holds until the next `add` to this block.
  Block& add(std::string command) { return children.emplace_back(Block{std::move(command), {}}); }

  bool operator==(const Block&) const = default;
};

enum class Role : std::uint8_t {
  setting,     ///< A new value overwrites the old.
  fixed,       ///< The old value has to be taken back first.
  permanent,   ///< A block that can only be emptied, such as a physical port.
  definition,  ///< At the top, and referred to by others: made first, and removed last.
  filter,      ///< A definition that is never edited while in use. Its pattern's first `*` is its name.
  binding,     ///< Puts a filter to use. A new one is given before the old one is taken back.
};

/// What has to be known of a command to merge it or take it back. One that no entry matches is a setting of
/// its own, taken back by its negation.
struct Command {
  std::string_view within;  ///< How the enclosing block's line begins; empty at the top.
  /// The words that tell this setting from others, with `*` for any one. What follows them is its value.
  /// `Ethernet*` matches a word by its start.
  std::string_view pattern;
  Role role = Role::setting;
  /// What takes it back, with $0 for the whole line and $1, $2 ... for the words that stars matched. If
  /// empty, the negation of the words that the pattern matched.
  std::string_view undo = {};  // NOLINT(readability-redundant-member-init)
  /// How the lines of its block begin that the device drops when it is given, changed or taken back.
  std::string_view wipes = {};  // NOLINT(readability-redundant-member-init)
};

struct Syntax {
  char comment = '!';
  int indent = 1;
  std::string_view negation;          ///< "no"
  std::string_view exit;              ///< Leaves a mode.
  bool closes = false;                ///< Whether a file, too, has `exit` after each block.
  std::string_view enter;             ///< Begins a change. This and the next two may be empty.
  std::string_view commit;            ///< Follows each stage of a change.
  std::string_view end;               ///< Ends a file or a change.
  std::span<const Command> commands;  ///< The first that matches counts.
};

/// A line, as its syntax sees it.
struct Meaning {
  std::string key;  ///< The same for two lines of a block that cannot both hold.
  Role role = Role::setting;
  std::string name;  ///< The word that the first star matched.
  std::string undo;
  std::string wipes;
};

Meaning meaning_of(std::string_view line, std::string_view parent, const Syntax& syntax);

/// Nests lines by their indentation. Comments, prompts and the words that only leave a mode are left out.
/// Throws InputError for a banner without an end.
Block parse(std::string_view text, const Syntax& syntax, const std::string& file = "");

/// Each line of `header` becomes a comment.
std::string print(const Block& config, const Syntax& syntax, std::string_view header);

/// Adds the site's base config for a device, if there is one. Where both give a setting, the plan's value
/// holds and `base-conflict` is reported.
void keep_base(Block& config, const Syntax& syntax, const std::string& device, Output& output);

/// The commands that take a running device from one config to another: new definitions, then removals, then
/// additions, then the removal of definitions. A filter whose rules differ is replaced by way of a complete
/// copy, so that each port has at every moment either all its old rules or all its new ones.
std::string change(const Block& from, const Block& to, const Syntax& syntax);

/// The same for `Target::change`.
File change(const File& from, const File& to, const Syntax& syntax);

}  // namespace closwright::config::cli
