#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace closwright::base {

using Ipv4 = std::uint32_t;

/// A network, or an interface's address with the length of its network.
struct Prefix {
  Ipv4 address = 0;
  int length = 0;

  [[nodiscard]] constexpr std::uint64_t size() const { return std::uint64_t{1} << unsigned(32 - length); }
  [[nodiscard]] constexpr Ipv4 mask() const { return static_cast<Ipv4>(~(size() - 1)); }
  [[nodiscard]] constexpr Prefix network() const { return {address & mask(), length}; }
  [[nodiscard]] constexpr Ipv4 last() const { return address | ~mask(); }
  [[nodiscard]] constexpr bool contains(Ipv4 other) const { return ((address ^ other) & mask()) == 0; }
  [[nodiscard]] constexpr bool overlaps(Prefix other) const {
    return contains(other.address) || other.contains(address);
  }
  constexpr auto operator<=>(const Prefix&) const = default;
};

/// "10.0.0.1", and "10.0.0.0/8".
std::string dotted(Ipv4 address);
std::string dotted(Prefix prefix);

std::optional<Ipv4> parse_ipv4(std::string_view text);

/// An address without a length is a /32.
std::optional<Prefix> parse_prefix(std::string_view text);

/// The fewest networks that hold exactly the same addresses, in rising order.
std::vector<Prefix> summarise(std::vector<Prefix> networks);

}  // namespace closwright::base
