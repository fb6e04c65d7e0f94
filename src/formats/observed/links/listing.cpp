#include "formats/observed/links/listing.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace closwright::formats::links {

int Listing::device(std::string_view name, int line) {
  const auto [found, is_new] =
      positions_.try_emplace(std::string(name), static_cast<int>(wiring->devices.size()));
  if (is_new) wiring->devices.push_back({.name = std::string(name), .complete = true, .line = line});
  return found->second;
}

void Listing::add(Wiring::Link link) {
  if (!link.a.port.empty() && !link.b.port.empty()) {
    const auto key_of = [&](const Wiring::End& end) {
      return link.fabric + '\n' + std::to_string(end.device) + '\n' + end.port;
    };
    const std::string a = key_of(link.a);
    const std::string b = key_of(link.b);
    if (!cables_.insert(std::min(a, b) + '\n' + std::max(a, b)).second) return;
    const bool a_free = ports_.insert(a).second;
    if (!ports_.insert(b).second || !a_free) clashes_.push_back(std::to_string(link.line));
  }
  wiring->links.push_back(std::move(link));
}

void Listing::finish(Observation& seen) {
  if (!clashes_.empty()) {
    seen.findings.push_back({"port-used-twice",
                             base::Severity::warning,
                             seen.where.file + ": a cable ends in a port that has one already (line " +
                                 base::join(clashes_, "and", 5) + ").",
                             {seen.where.file},
                             "Correct the port. Give each leg of a split cable a port name of its own."});
  }
  seen.figures.emplace_back("devices", wiring->devices.size());
  seen.figures.emplace_back("links", wiring->links.size());
  seen.content = std::move(wiring);
}

}  // namespace closwright::formats::links
