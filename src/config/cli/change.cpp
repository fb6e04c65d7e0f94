#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "config/cli/tree.hpp"

namespace closwright::config::cli {
namespace {

using Starts = std::vector<std::string>;

bool begins_with_any(std::string_view line, const Starts& starts) {
  return std::ranges::any_of(starts, [&](const std::string& start) {
    return line.starts_with(start) && (line.size() == start.size() || line[start.size()] == ' ');
  });
}

struct Entry {
  const Block* block = nullptr;
  Meaning meaning;
  const Entry* other = nullptr;  ///< The same setting in the other config, if it can be edited into that.
};

/// The children of a block in two configs, paired.
struct Pairing {
  std::vector<Entry> from;
  std::vector<Entry> to;
  Starts wiped;
};

bool is_definition(const Entry& entry) {
  return entry.meaning.role == Role::definition || entry.meaning.role == Role::filter;
}

class Differ {
 public:
  explicit Differ(const Syntax& syntax) : syntax_(&syntax) {}

  void run(const Block& from, const Block& to, std::string& text) const {
    const Pairing top = pair(from, to, {});
    Block defined;
    Block removed;
    Block added;
    Block dropped;
    std::set<std::string_view> redefined;
    for (const Entry& entry : top.to) {
      if (is_definition(entry) && entry.other == nullptr) redefined.insert(entry.meaning.key);
    }
    for (const Entry& entry : top.from | std::views::reverse) {
      const bool early = entry.other != nullptr || redefined.contains(entry.meaning.key);
      remove(entry, top.wiped, !is_definition(entry) ? removed : early ? defined : dropped);
    }
    for (const Entry& entry : top.to) add(entry, top.wiped, is_definition(entry) ? defined : added);
    for (const Block* stage : {&defined, &removed, &added, &dropped}) {
      for (const Block& block : stage->children) type(block, 0, text);
      if (!stage->children.empty() && !syntax_->commit.empty()) text.append(syntax_->commit) += '\n';
    }
  }

 private:
  [[nodiscard]] std::vector<Entry> entries_of(const Block& parent) const {
    std::vector<Entry> entries;
    entries.reserve(parent.children.size());
    for (const Block& block : parent.children)
      entries.push_back({&block, meaning_of(block.line, parent.line, *syntax_)});
    return entries;
  }

  [[nodiscard]] Pairing pair(const Block& from, const Block& to, Starts wiped) const {
    Pairing both{entries_of(from), entries_of(to), std::move(wiped)};
    std::unordered_map<std::string_view, Entry*> by_line;
    std::unordered_map<std::string_view, Entry*> by_key;
    for (Entry& entry : both.from) {
      by_line.try_emplace(entry.block->line, &entry);
      by_key.try_emplace(entry.meaning.key, &entry);
    }
    const auto join = [](Entry& old, Entry& fresh) {
      if (old.other != nullptr || fresh.other != nullptr) return;
      old.other = &fresh;
      fresh.other = &old;
    };
    for (Entry& entry : both.to) {
      if (const auto same = by_line.find(entry.block->line); same != by_line.end())
        join(*same->second, entry);
    }
    for (const std::vector<Entry>* side : {&both.from, &both.to}) {
      for (const Entry& entry : *side) {
        if (entry.other == nullptr && !entry.meaning.wipes.empty()) both.wiped.push_back(entry.meaning.wipes);
      }
    }
    for (Entry& entry : both.to) {
      const auto alike = by_key.find(entry.meaning.key);
      if (alike != by_key.end() && entry.meaning.role != Role::fixed && entry.block->children.empty() &&
          alike->second->block->children.empty())
        join(*alike->second, entry);
    }
    for (std::vector<Entry>* side : {&both.from, &both.to}) {
      for (Entry& entry : *side) {
        if (begins_with_any(entry.block->line, both.wiped)) entry.other = nullptr;
      }
    }
    return both;
  }

  static bool same(const Entry& entry, const Starts& wiped) {
    return entry.other != nullptr && *entry.block == *entry.other->block &&
           (wiped.empty() || entry.block->children.empty());
  }

  void remove(const Entry& entry, const Starts& wiped, Block& out) const {
    if (same(entry, wiped)) return;
    const bool stays = entry.other != nullptr;
    if (!stays && entry.meaning.role != Role::permanent) {
      if (out.children.empty() || out.children.back().line != entry.meaning.undo) out.add(entry.meaning.undo);
      return;
    }
    const Block nothing{entry.block->line, {}};
    const Pairing inner = pair(*entry.block, stays ? *entry.other->block : nothing, wiped);
    Block edits{entry.block->line, {}};
    for (const Entry& child : inner.from | std::views::reverse) {
      if (!stays || child.meaning.role != Role::binding) remove(child, inner.wiped, edits);
    }
    if (!edits.children.empty()) out.children.push_back(std::move(edits));
  }

  void add(const Entry& entry, const Starts& wiped, Block& out) const {
    if (same(entry, wiped)) return;
    if (entry.other == nullptr || entry.block->line != entry.other->block->line) {
      out.children.push_back(*entry.block);
      return;
    }
    const Pairing inner = pair(*entry.other->block, *entry.block, wiped);
    Block edits{entry.block->line, {}};
    for (const Entry& child : inner.to) add(child, inner.wiped, edits);
    for (const Entry& child : inner.from) {
      if (child.other == nullptr && child.meaning.role == Role::binding) edits.add(child.meaning.undo);
    }
    if (!edits.children.empty()) out.children.push_back(std::move(edits));
  }

  void type(const Block& block, std::size_t depth, std::string& text) const {
    const auto step = static_cast<std::size_t>(syntax_->indent);
    text.append(depth * step, ' ').append(block.line) += '\n';
    for (const Block& child : block.children) type(child, depth + 1, text);
    if (!block.children.empty()) text.append((depth + 1) * step, ' ').append(syntax_->exit) += '\n';
  }

  const Syntax* syntax_;
};

using Names = std::set<std::string, std::less<>>;

Names changed_filters(const Block& from, const Block& to, const Syntax& syntax) {
  std::unordered_map<std::string_view, const Block*> before;
  for (const Block& block : from.children) before.try_emplace(block.line, &block);
  Names names;
  for (const Block& block : to.children) {
    const auto old = before.find(block.line);
    if (old == before.end() || *old->second == block) continue;
    const Meaning meaning = meaning_of(block.line, "", syntax);
    // A filter that goes by a number can have no copy under another name.
    if (meaning.role == Role::filter && meaning.name.find_first_not_of("0123456789") != std::string::npos)
      names.insert(meaning.name);
  }
  return names;
}

void rename(Block& block, const Names& names) {
  std::string line;
  for (const std::string_view word : base::split(block.line, ' '))
    line.append(word).append(names.contains(word) ? "_NEXT " : " ");
  line.pop_back();
  block.line = std::move(line);
  for (Block& child : block.children) rename(child, names);
}

void use_copies(Block& parent, const Names& names, const Syntax& syntax) {
  for (Block& block : parent.children) {
    const Role role = meaning_of(block.line, parent.line, syntax).role;
    if (role == Role::filter || role == Role::binding)
      rename(block, names);
    else
      use_copies(block, names, syntax);
  }
}

}  // namespace

std::string change(const Block& from, const Block& to, const Syntax& syntax) {
  const Differ differ(syntax);
  std::string text;
  if (const Names names = changed_filters(from, to, syntax); names.empty()) {
    differ.run(from, to, text);
  } else {
    Block halfway = to;
    use_copies(halfway, names, syntax);
    differ.run(from, halfway, text);
    differ.run(halfway, to, text);
  }
  return text;
}

File change(const File& from, const File& to, const Syntax& syntax) {
  std::string text =
      syntax.comment + std::string(" Written by closwright: commands for the running device.\n");
  if (!syntax.enter.empty()) text.append(syntax.enter) += '\n';
  text += change(parse(from.content, syntax), parse(to.content, syntax), syntax);
  if (!syntax.end.empty()) text.append(syntax.end) += '\n';
  return {to.path, to.device, std::move(text)};
}

}  // namespace closwright::config::cli
