#include "base/ipv4.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace closwright::base {

std::string dotted(Ipv4 address) {
  return fmt::format("{}.{}.{}.{}", address >> 24U, (address >> 16U) & 255U, (address >> 8U) & 255U,
                     address & 255U);
}

std::string dotted(Prefix prefix) { return fmt::format("{}/{}", dotted(prefix.address), prefix.length); }

std::optional<Ipv4> parse_ipv4(std::string_view text) {
  in_addr address{};
  if (text.find('\0') != std::string_view::npos ||
      inet_pton(AF_INET, std::string(text).c_str(), &address) != 1)
    return {};
  return ntohl(address.s_addr);
}

std::optional<Prefix> parse_prefix(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<Ipv4> address = parse_ipv4(text.substr(0, slash));
  if (!address) return {};
  if (slash == std::string_view::npos) return Prefix{*address, 32};
  int length = -1;
  const auto [end, error] = std::from_chars(text.data() + slash + 1, text.data() + text.size(), length);
  if (error != std::errc{} || end != text.data() + text.size() || length < 0 || length > 32) return {};
  return Prefix{*address, length};
}

std::vector<Prefix> summarise(std::vector<Prefix> networks) {
  for (Prefix& network : networks) network = network.network();
  std::ranges::sort(networks);
  std::vector<Prefix> fewest;
  for (Prefix next : networks) {
    if (!fewest.empty() && fewest.back().contains(next.address)) continue;
    while (!fewest.empty() && fewest.back().length == next.length &&
           (fewest.back().address ^ next.address) == next.size()) {
      next = {fewest.back().address, next.length - 1};
      fewest.pop_back();
    }
    fewest.push_back(next);
  }
  return fewest;
}

}  // namespace closwright::base
