#include "config/change/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <dtl/dtl.hpp>

#include "base/text.hpp"

namespace closwright::config {
namespace {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines = base::split(text, '\n');
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

}  // namespace

std::string unified_diff(const std::string& path, std::string_view from, std::string_view to) {
  constexpr std::size_t context = 3;
  dtl::Diff<std::string_view> diff(lines_of(from), lines_of(to));
  diff.compose();
  const auto script = diff.getSes().getSequence();

  std::vector<bool> shown(script.size());
  for (std::size_t i = 0; i < script.size(); ++i) {
    if (script[i].second.type == dtl::SES_COMMON) continue;
    for (std::size_t near = i - std::min(i, context); near < std::min(script.size(), i + context + 1); ++near)
      shown[near] = true;
  }
  std::string text = fmt::format("--- a/{0}\n+++ b/{0}\n", path);
  std::string hunk;
  std::size_t old_line = 0;
  std::size_t new_line = 0;
  std::size_t old_count = 0;
  std::size_t new_count = 0;
  for (std::size_t i = 0; i < script.size(); ++i) {
    const std::size_t in_old = script[i].second.type == dtl::SES_ADD ? 0 : 1;
    const std::size_t in_new = script[i].second.type == dtl::SES_DELETE ? 0 : 1;
    old_line += in_old;
    new_line += in_new;
    if (!shown[i]) continue;
    old_count += in_old;
    new_count += in_new;
    hunk += fmt::format("{}{}\n", std::string_view("+- ").at((2 * in_old) + in_new - 1), script[i].first);
    if (i + 1 < script.size() && shown[i + 1]) continue;
    const auto start = [](std::size_t last, std::size_t count) {
      return count == 0 ? last : last - count + 1;
    };
    text += fmt::format("@@ -{},{} +{},{} @@\n{}", start(old_line, old_count), old_count,
                        start(new_line, new_count), new_count, hunk);
    hunk.clear();
    old_count = new_count = 0;
  }
  return text;
}

}  // namespace closwright::config
