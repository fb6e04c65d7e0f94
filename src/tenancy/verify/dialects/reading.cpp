#include "tenancy/verify/dialects/reading.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/text.hpp"

namespace closwright::tenancy::verify {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::uint16_t look_up(std::string_view word, std::uint16_t most,
                      std::initializer_list<std::pair<std::string_view, std::uint16_t>> names) {
  for (const auto& [name, number] : names) {
    if (name == word) return number;
  }
  return static_cast<std::uint16_t>(number_of(word, most));
}

std::uint16_t port_of(std::string_view word) {
  return look_up(word, Range{}.last,
                 {{"ftp", 21},
                  {"ssh", 22},
                  {"telnet", 23},
                  {"smtp", 25},
                  {"domain", 53},
                  {"dns", 53},
                  {"bootps", 67},
                  {"bootpc", 68},
                  {"tftp", 69},
                  {"www", 80},
                  {"http", 80},
                  {"sunrpc", 111},
                  {"ntp", 123},
                  {"snmp", 161},
                  {"bgp", 179},
                  {"ldap", 389},
                  {"https", 443},
                  {"nfs", 2049}});
}

template <class T>
T& found_or_made(Named<T>& all, std::string_view name, Source at) {
  auto found = all.find(name);
  if (found == all.end()) found = all.emplace(name, T{}).first;
  if (found->second.at.file == 0) found->second.at = at;
  return found->second;
}

}  // namespace

std::uint32_t number_of(std::string_view word, std::uint32_t most) {
  const bool hex = word.starts_with("0x");
  word.remove_prefix(hex ? 2 : 0);
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number, hex ? 16 : 10);
  require(error == std::errc() && end == word.data() + word.size() && number <= most);
  return number;
}

std::uint32_t asn_of(std::string_view word) {
  if (word == "external") return Peer::external;
  const std::size_t dot = word.find('.');
  if (dot == npos) return number_of(word);
  return (number_of(word.substr(0, dot), 0xffff) << 16U) | number_of(word.substr(dot + 1), 0xffff);
}

Ipv4 address_of(std::string_view word) {
  const std::optional<Ipv4> address = base::parse_ipv4(word);
  require(address.has_value());
  return *address;
}

Prefix prefix_of(std::string_view word) {
  const std::optional<Prefix> prefix = base::parse_prefix(word);
  require(prefix.has_value());
  return *prefix;
}

Range protocol_of(std::string_view word) {
  if (word == "ip") return Box{}.protocol;
  const std::uint16_t number = look_up(word, 255,
                                       {{"icmp", icmp},
                                        {"igmp", 2},
                                        {"tcp", tcp},
                                        {"udp", udp},
                                        {"gre", 47},
                                        {"ospf", 89},
                                        {"pim", 103},
                                        {"vrrp", 112}});
  return {number, number};
}

Range ports_of(std::string_view word) {
  const std::size_t mark = word.find_first_of("-:");
  const Range range{port_of(word.substr(0, mark)), port_of(mark == npos ? word : word.substr(mark + 1))};
  require(range.first <= range.last);
  return range;
}

std::uint32_t flag_of(std::string_view word) {
  return look_up(word, 255,
                 {{"fin", 1},
                  {"syn", 2},
                  {"rst", rst_flag},
                  {"psh", 8},
                  {"ack", ack_flag},
                  {"urg", 32},
                  {"all", 63},
                  {"none", 0}});
}

bool permits(std::string_view word) {
  require(word == "permit" || word == "deny");
  return word == "permit";
}

bool is_number(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == npos;
}

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

int vlan_in(std::string_view name) {
  return static_cast<int>(number_of(name.substr(name.find_last_not_of("0123456789") + 1), 4095));
}

bool Words::take(std::string_view pattern) {
  if (!statement_->is(pattern, at_)) return false;
  at_ += std::ranges::count(pattern, ' ') + 1;
  return true;
}

bool Words::take_any(std::initializer_list<std::string_view> patterns) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) { return take(pattern); });
}

const std::string& Words::next() {
  require(!done());
  return statement_->words[at_++];
}

const std::string& Words::last() {
  require(at_ + 1 == statement_->words.size());
  return next();
}

Prefix Words::prefix() {
  if (peek().find('/') != npos) return prefix_of(next());
  const Ipv4 address = address_of(next());
  if (is_number(peek())) return {address, static_cast<int>(number_of(next(), 32))};
  take("mask");
  const Ipv4 mask = address_of(next());
  require(std::countl_one(mask) == std::popcount(mask));
  return {address, std::popcount(mask)};
}

Pattern Words::addresses() {
  if (take("any")) return {};
  if (take("host") || peek().find('/') != npos) return Pattern::of(prefix_of(next()));
  const Ipv4 address = address_of(next());
  const Ipv4 mask = take("0") ? ~0U : ~address_of(next());
  return {address & mask, mask};
}

std::vector<Range> Words::ports() {
  if (take("range")) {
    const std::string& first = next();
    return {ports_of(first + '-' + next())};
  }
  if (!sees({"eq", "neq", "lt", "gt"})) return {Range{}};
  const std::string& test = next();
  const std::uint16_t port = port_of(next());
  std::vector<Range> ranges;
  if (test == "eq") {
    ranges.push_back({port, port});
    while (is_number(peek())) ranges.push_back(ports_of(next()));
    return ranges;
  }
  if (test != "gt" && port > 0) ranges.push_back({0, static_cast<std::uint16_t>(port - 1)});
  if (test != "lt" && port < Range{}.last) ranges.push_back({static_cast<std::uint16_t>(port + 1)});
  return ranges;
}

void Match::add_to(Filter& filter, std::int64_t order, bool permit, Source at) const {
  for (const Range from : source_ports) {
    for (const Range to : destination_ports) {
      for (const Pattern set : flags) {
        const bool has_ports = from != Range{} || to != Range{};
        require(set == Pattern{} || box.protocol == Range{tcp, tcp});
        require(!has_ports || box.protocol == Range{tcp, tcp} || box.protocol == Range{udp, udp});
        filter.rules.push_back(
            {order, {box.source, box.destination, set, box.protocol, from, to}, permit, at});
      }
    }
  }
}

void Reading::each(const Statement& parent, const std::function<void(const Statement&)>& read,
                   Doubts* doubts) const {
  for (const Statement& child : parent.children) {
    try {
      read(child);
    } catch (const NotUnderstood&) {
      // Its later words may be a password.
      Statement start{0, child.words, {}};
      start.words.resize(std::min<std::size_t>(start.words.size(), 2));
      (doubts != nullptr ? *doubts : device.doubts)
          .push_back({"A statement that may change who reaches whom is not understood",
                      base::quote(start.text() + (child.words.size() > 2 ? " ..." : "")), at(child)});
    }
  }
}

Interface& Reading::interface(std::string_view name, const Statement& statement) const {
  return found_or_made(device.interfaces, name, at(statement));
}

Filter& Reading::filter(std::string_view name, const Statement& statement) const {
  Filter& found = found_or_made(device.filters, name, at(statement));
  if (found.name.empty()) found.name = name;
  return found;
}

Vrf& Reading::vrf(std::string_view name, const Statement& statement) const {
  return found_or_made(device.vrfs, name, at(statement));
}

Peer& Reading::peer(std::string_view name, const Statement& statement) const {
  return found_or_made(device.peers, name, at(statement));
}

void Reading::prefix_list(const std::string& name, Words words) const {
  auto& entries = device.prefix_lists[name].entries;
  if (words.done() || words.sees({"description"})) return;
  std::int64_t order = entries.empty() ? 5 : entries.rbegin()->first + 5;
  if (words.take_any({"seq", "index"})) order = number_of(words.next());
  PrefixList::Entry entry{permits(words.next()), {}, 0, 32};
  if (!words.take("any")) {
    entry.prefix = words.prefix();
    entry.shortest = entry.longest = entry.prefix.length;
  }
  const auto length = [&] { return static_cast<int>(number_of(words.next(), 32)); };
  if (words.take("eq")) entry.shortest = entry.longest = length();
  if (words.take_any({"ge", "greater-equal"})) entry = {entry.permit, entry.prefix, length(), 32};
  if (words.take_any({"le", "less-equal"})) entry.longest = length();
  require(words.done());
  entries[order] = entry;
}

void Reading::route_map(const Statement& statement) const {
  Words words(statement, 1);
  RouteMap& map = device.route_maps[words.next()];
  const bool permit = permits(words.next());
  words.take("node");
  RouteMap::Entry& entry = map.entries[number_of(words.last())];
  entry.permit = permit;
  const auto read = [&](const Statement& line) {
    Words own(line, 0);
    if (own.take_any(
            {"match ip address prefix-list", "if-match ip-prefix", "if-match ip address prefix-list"})) {
      entry.prefix_list = own.last();
    } else if (own.take("match source-vrf")) {
      entry.source_vrf = own.last();
    } else {
      require(own.sees({"description", "set community", "set src", "apply community"}));
    }
  };
  each(statement, read, &map.doubts);
}

void Reading::static_route(std::string_view table, Prefix prefix, Words words,
                           const Statement& statement) const {
  StaticRoute route{prefix.network(), at(statement)};
  while (!words.done() && !words.sees({"name", "description"})) {
    if (words.take_any({"Null0", "null0", "NULL0", "NULL 0", "blackhole", "reject"})) {
      route.drop = true;
    } else if (words.take_any({"nexthop-vrf", "egress-vrf", "vpn-instance"})) {
      route.vrf = words.next();
    } else if (words.take("public")) {
      route.vrf = main_vrf;
    } else if (words.take("vrf")) {
      table = words.next();
    } else if (words.take("preference") || is_number(words.peek())) {
      route.distance = static_cast<int>(number_of(words.next(), 255));
    } else if (base::parse_ipv4(words.peek())) {
      route.next_hop = address_of(words.next());
    } else if (!words.take_any({"tag *", "onlink"})) {
      require(route.interface.empty());
      route.interface = words.next();
    }
  }
  vrf(table, statement).routes.push_back(std::move(route));
}

}  // namespace closwright::tenancy::verify
