#include "importer/ns3/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace closwright::importer::ns3 {

using formats::Ns3Setting;

Settings::Settings(const std::filesystem::path& path)
    : file_(path.string()), settings_(formats::read_ns3_config(path)) {}

std::vector<const Ns3Setting*> Settings::all(std::string_view key) {
  base::ensure(formats::is_ns3_key(key), "the importer asks for a key that ns-3 does not have");
  used_.emplace(key);
  std::vector<const Ns3Setting*> found;
  for (const Ns3Setting& setting : settings_) {
    if (setting.key == key) found.push_back(&setting);
  }
  return found;
}

const Ns3Setting* Settings::find(std::string_view key) {
  const std::vector<const Ns3Setting*> found = all(key);
  return found.empty() ? nullptr : found.back();
}

std::int64_t Settings::integer(std::string_view key, std::int64_t fallback, std::int64_t least,
                               std::int64_t most) {
  return read(key, [&](const auto& text) { return base::parse_integer(text, least, most); })
      .value_or(fallback);
}

double Settings::number(std::string_view key, double fallback, double least, double most) {
  return read(key, [&](const auto& text) { return base::parse_number(text, least, most); })
      .value_or(fallback);
}

bool Settings::flag(std::string_view key, bool fallback) { return integer(key, fallback ? 1 : 0, 0, 1) == 1; }

base::Location Settings::where(std::string_view key) const {
  base::Location place{file_};
  for (const Ns3Setting& setting : settings_) {
    if (setting.key == key) place.line = setting.line;
  }
  return place;
}

void Settings::report_unknown(Gaps& gaps) const {
  constexpr std::size_t most_named = 500;
  const std::vector<std::string> known = formats::ns3_keys();
  std::vector<std::string> words;
  std::vector<std::string> described;
  std::vector<std::string> not_hidden;
  int comment_line = 0;
  for (const Ns3Setting& setting : settings_) {
    if (formats::is_ns3_key(setting.key)) {
      if (setting.line == comment_line)
        not_hidden.push_back(fmt::format("{} (line {})", setting.key, setting.line));
      continue;
    }
    if (setting.key.starts_with('#') || setting.key.starts_with("//")) comment_line = setting.line;
    const bool named = described.size() < most_named;
    const std::optional<std::string> guess = named ? base::nearest(setting.key, known) : std::nullopt;
    const bool misspelt = guess && where(*guess).line == 0;
    if (named) words.push_back(setting.key);
    described.push_back(fmt::format("{} (line {}{})", base::quote(setting.key), setting.line,
                                    misspelt ? ", close to " + *guess : ""));
  }
  if (!words.empty()) {
    gaps.warn(fmt::format("{}: unknown, and skipped as the original simulator skips them: {}.", file_,
                          base::join(described, "and", most_named)),
              words, "Correct any that is misspelt. If a fork of ns-3 reads them, its results may differ.");
  }
  if (!not_hidden.empty()) {
    gaps.warn(fmt::format("{}: ns-3 has no comments, so what follows a comment sign counts, here too: {}.",
                          file_, base::join(not_hidden)),
              {file_}, "Delete a setting that is not meant.");
  }
}

void Settings::report_rest(Gaps& gaps) const {
  report_unknown(gaps);
  std::set<std::string> seen;
  std::vector<std::string> repeated;
  std::vector<std::string> unused;
  for (const Ns3Setting& setting : settings_) {
    if (!formats::is_ns3_key(setting.key)) continue;
    if (seen.insert(setting.key).second) {
      if (!used_.contains(setting.key)) unused.push_back(setting.key);
    } else if (std::ranges::count(repeated, setting.key) == 0) {
      repeated.push_back(setting.key);
    }
  }
  if (!repeated.empty()) {
    gaps.note(fmt::format("{}: set more than once, and as in ns-3 the last value counts: {}.", file_,
                          base::join(repeated, "and", repeated.size())),
              repeated, "Keep one setting of each key.");
  }
  if (!unused.empty()) {
    gaps.note(
        fmt::format("{}: not carried over, since they only steer output or have no effect in this run: {}.",
                    file_, base::join(unused, "and", unused.size())),
        unused, "For each flow's time and each link's counters, run 'closwright simulate' with --out.");
  }
}

}  // namespace closwright::importer::ns3
