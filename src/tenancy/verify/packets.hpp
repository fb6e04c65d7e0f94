#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/ipv4.hpp"

/// Works out who reaches whom from the texts of configs. It must not know how they are written.
namespace closwright::tenancy::verify {

using base::Ipv4;
using base::Prefix;

inline constexpr std::uint16_t icmp = 1;
inline constexpr std::uint16_t tcp = 6;
inline constexpr std::uint16_t udp = 17;
inline constexpr std::uint16_t roce_port = 4791;
inline constexpr std::uint16_t vxlan_port = 4789;
inline constexpr std::uint32_t rst_flag = 0x04;
inline constexpr std::uint32_t ack_flag = 0x10;

/// The numbers that have `value` in the bits of `mask`. Its other bits are 0.
struct Pattern {
  std::uint32_t value = 0;
  std::uint32_t mask = 0;

  static Pattern of(Prefix prefix) { return {prefix.network().address, prefix.mask()}; }
  [[nodiscard]] bool meets(Pattern other) const { return ((value ^ other.value) & mask & other.mask) == 0; }
  [[nodiscard]] bool holds(Pattern other) const { return (mask & ~other.mask) == 0 && meets(other); }
  auto operator<=>(const Pattern&) const = default;
};

struct Range {
  std::uint16_t first = 0;
  std::uint16_t last = 65535;

  [[nodiscard]] bool meets(Range other) const { return first <= other.last && other.first <= last; }
  [[nodiscard]] bool holds(Range other) const { return first <= other.first && other.last <= last; }
  auto operator<=>(const Range&) const = default;
};

/// A class of IPv4 packets; by default, all. Only a class of TCP or of UDP limits ports or flags.
struct Box {
  Pattern source;
  Pattern destination;
  Pattern flags;
  Range protocol{0, 255};
  Range source_port;
  Range destination_port;

  [[nodiscard]] bool meets(const Box& other) const {
    return destination.meets(other.destination) && source.meets(other.source) && flags.meets(other.flags) &&
           protocol.meets(other.protocol) && source_port.meets(other.source_port) &&
           destination_port.meets(other.destination_port);
  }
  [[nodiscard]] bool holds(const Box& other) const;
  auto operator<=>(const Box&) const = default;
};

/// Their union. They may overlap.
using Boxes = std::vector<Box>;

/// A set of packets has more classes than can be worked through.
struct TooIntricate : std::runtime_error {
  TooIntricate() : runtime_error("too many classes of packets") {}
};

/// Of two that meet.
Box common(const Box& a, const Box& b);
Boxes common(const Boxes& a, const Boxes& b);
void subtract(Boxes& from, const Box& cut);
Boxes without(Boxes from, const Boxes& cuts);

/// One of its packets: RoCE if it has any, and from `source` if it can be.
Box example_of(const Box& box, Pattern source = {});

/// "udp 10.0.0.1:49152 > 10.0.0.3:4791".
std::string show(const Box& packet);

/// Equal sets share a number, so that hundreds of links with one ACL cost no more than one.
class Sets {
 public:
  using Id = std::uint32_t;
  static constexpr Id all = 0;

  Sets() { add({Box{}}); }

  Id add(Boxes boxes);
  Id both(Id a, Id b);
  Id either(Id a, Id b);
  const Boxes& operator[](Id id) const { return *sets_[id]; }

 private:
  std::map<Boxes, Id> ids_;
  std::vector<const Boxes*> sets_;
  std::map<std::pair<Id, Id>, Id> both_;
  std::map<std::pair<Id, Id>, Id> either_;
};

}  // namespace closwright::tenancy::verify
