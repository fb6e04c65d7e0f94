#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "config/target.hpp"

namespace closwright::config {

void Output::cannot(const std::string& setting, const std::string& device, const std::string& remedy,
                    base::Severity severity) {
  report({"not-expressible",
          severity,
          fmt::format("{} cannot express {}.", target_, setting),
          {device},
          remedy});
}

void Output::report(base::Finding finding) {
  const auto [entry, is_new] = reported_.try_emplace(finding.code + '\n' + finding.message, findings_.size());
  if (is_new) {
    findings_.push_back(std::move(finding));
    return;
  }
  std::vector<std::string>& places = findings_[entry->second].where;
  for (std::string& place : finding.where) {
    if (places.empty() || places.back() != place) places.push_back(std::move(place));
  }
}

std::optional<Base> Output::base_of(const std::string& device) const {
  for (const auto& [target, pattern] : intent_->description->configuration->base) {
    if (target != target_) continue;
    constexpr std::string_view mark = "{name}";
    std::string path = pattern.string();
    for (std::size_t at = path.find(mark); at != std::string::npos; at = path.find(mark, at + device.size()))
      path.replace(at, mark.size(), device);
    Base own{path, base::read_text(path, base::limits::description_file)};
    if (base::trim(own.text).empty())
      throw base::InputError({path}, "this base config is empty",
                             "Save the device's config again, or take it out of config.base.");
    return own;
  }
  return {};
}

}  // namespace closwright::config
