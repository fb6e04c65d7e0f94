#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "base/text.hpp"
#include "config/cli/tree.hpp"

namespace closwright::config::cli {
namespace {

struct Merger {
  const Syntax& syntax;
  const std::string& device;
  Output& output;

  /// Names the setting and not its value, which may be a secret, and so that alike devices share a finding.
  void conflict(const Meaning& meaning, const std::string& parent) const {
    output.report({"base-conflict",
                   base::Severity::warning,
                   fmt::format("The base config for {} and the plan both set {}, and the plan's is written.",
                               output.target(), base::quote(meaning.key)),
                   {parent.empty() ? device : device + ": " + base::printable(parent)},
                   "Take it out of the base config, or change the description to match."});
  }

  void merge(Block& ours, Block theirs) const {
    std::unordered_map<std::string, std::size_t> places;
    for (std::size_t index = 0; index < ours.children.size(); ++index)
      places.try_emplace(meaning_of(ours.children[index].line, ours.line, syntax).key, index);

    std::vector<Block> first;
    std::vector<Block> later;
    for (Block& block : theirs.children) {
      const Meaning meaning = meaning_of(block.line, ours.line, syntax);
      const auto place = places.find(meaning.key);
      if (place == places.end()) {
        (ours.line.empty() || !meaning.wipes.empty() ? first : later).push_back(std::move(block));
        continue;
      }
      Block& same = ours.children[place->second];
      const bool whole = meaning.role == Role::filter;
      if (whole ? same != block : same.line != block.line) conflict(meaning, ours.line);
      if (!whole) merge(same, std::move(block));
    }
    const auto modes =
        std::ranges::find_if(ours.children, [](const Block& block) { return !block.children.empty(); });
    const auto inner =
        std::ranges::stable_partition(later, [](const Block& block) { return block.children.empty(); });
    const auto at = modes - ours.children.begin();
    ours.children.insert(ours.children.end(), std::move_iterator(inner.begin()),
                         std::move_iterator(later.end()));
    ours.children.insert(ours.children.begin() + at, std::move_iterator(later.begin()),
                         std::move_iterator(inner.begin()));
    ours.children.insert(ours.children.begin(), std::move_iterator(first.begin()),
                         std::move_iterator(first.end()));
  }
};

}  // namespace

void keep_base(Block& config, const Syntax& syntax, const std::string& device, Output& output) {
  if (const std::optional<Base> site = output.base_of(device))
    Merger{syntax, device, output}.merge(config, parse(site->text, syntax, site->file));
}

}  // namespace closwright::config::cli
