#include "config/shared_base.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace closwright::config {
namespace {

/// The dotted address that follows the first `mark`, or nothing.
std::string_view address_after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + mark.size());
  text = text.substr(0, text.find_first_not_of("0123456789."));
  return std::ranges::count(text, '.') == 3 ? text : std::string_view{};
}

/// Up to the first line that is not indented.
std::string_view first_block(std::string_view text) {
  std::size_t end = text.find('\n');
  while (end != std::string_view::npos && text.substr(end + 1).starts_with(' '))
    end = text.find('\n', end + 1);
  return text.substr(0, end);
}

std::string_view management_address(std::string_view text) {
  for (const std::string_view port :
       {"interface MEth", "interface M-GigabitEthernet", "interface Management", "interface eth0"}) {
    for (std::size_t at = text.find(port); at != std::string_view::npos; at = text.find(port, at + 1)) {
      const std::string_view address = address_after(first_block(text.substr(at)), "ip address ");
      if (!address.empty()) return address;
    }
  }
  return address_after(text, "\"eth0|");
}

}  // namespace

void doubt_shared_management(const Intent& intent, Output& output) {
  const auto is_own = [&](const auto& entry) { return entry.first == output.target(); };
  if (std::ranges::none_of(intent.description->configuration->base, is_own)) return;
  std::map<std::string_view, std::vector<std::string>> holders;
  for (const File& file : output.files) holders[management_address(file.content)].push_back(file.device);
  for (const auto& [address, devices] : holders) {
    if (address.empty() || devices.size() < 2) continue;
    output.report({"base-shared", base::Severity::error,
                   fmt::format("The base config for {} gives {} switches the management address {}: {}.",
                               output.target(), devices.size(), address, base::join(devices, "and", 3)),
                   devices,
                   "Take the address out of it and give each switch one in the inventory, or put {name} in "
                   "its path."});
  }
}

}  // namespace closwright::config
