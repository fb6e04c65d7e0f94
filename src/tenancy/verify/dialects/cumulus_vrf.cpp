#include "base/text.hpp"
#include "tenancy/verify/dialects/reading.hpp"

namespace closwright::tenancy::verify {
namespace {

/// A setting that is named with no value is on.
bool is_on(Words words) {
  words.take_any({"enable", "state"});
  if (words.done()) return true;
  const std::string& value = words.last();
  require(value == "on" || value == "enabled" || value == "off" || value == "disabled");
  return value == "on" || value == "enabled";
}

void read_peer(Words words, const Statement& line, const Reading& reading) {
  Peer& peer = reading.peer(words.next(), line);
  if (words.take("remote-as")) {
    peer.asn = asn_of(words.last());
  } else if (words.take("peer-group")) {
    peer.group = words.last();
  } else if (words.take("shutdown")) {
    peer.down = is_on(words);
  } else if (words.take("address-family ipv4-unicast policy inbound route-map")) {
    peer.map_in = reading.mention(words.last(), line);
  } else if (words.take("address-family ipv4-unicast policy outbound route-map")) {
    peer.map_out = reading.mention(words.last(), line);
  } else if (words.take("address-family ipv4-unicast")) {
    peer.ipv4 = is_on(words);
  } else if (words.take("address-family l2vpn-evpn")) {
    peer.evpn = is_on(words);
  } else {
    require(words.done() || words.sees({"type", "description", "bfd", "timers", "password", "capabilities",
                                        "update-source", "multihop-ttl"}));
  }
}

void read_unicast(Words words, const Statement& line, const Reading& reading, Vrf& vrf) {
  if (words.take("network")) {
    vrf.networks.push_back({prefix_of(words.last()), reading.at(line)});
  } else if (words.take("aggregate-route")) {
    const Prefix prefix = prefix_of(words.next());
    require(words.done() || words.take("summary-only"));
    vrf.aggregates.push_back({prefix, reading.at(line), line.has("summary-only") && is_on(words)});
  } else if (words.sees({"redistribute connected", "redistribute static"})) {
    words.next();
    Vrf::Redistribution& how =
        vrf.redistributed[words.next() == "static" ? Origin::fixed : Origin::connected];
    if (words.take("route-map")) how.map = reading.mention(words.last(), line);
    how.on = is_on(words);
  } else if (words.take("route-export to-evpn")) {
    if (words.take("route-map")) vrf.advertise_map = reading.mention(words.last(), line);
    vrf.advertises = is_on(words);
  } else if (words.take("route-import from-vrf list")) {
    for (const std::string_view name : base::split(words.last(), ','))
      vrf.from_vrfs.push_back(reading.mention(name, line));
  } else if (words.take("route-import from-vrf route-map")) {
    vrf.from_map = reading.mention(words.last(), line);
  } else {
    words.take("route-import from-vrf");
    require(words.sees({"multipaths"}) || is_on(words));
  }
}

void read_bgp(Words words, const Statement& line, const Reading& reading, Vrf& vrf) {
  const bool is_main = line.word(1) == main_vrf;
  if (words.take_any({"neighbor", "peer-group"})) {
    require(is_main);
    read_peer(words, line, reading);
  } else if (words.take("address-family ipv4-unicast")) {
    read_unicast(words, line, reading, vrf);
  } else if (words.take("route-export to-evpn route-target")) {
    vrf.exports.push_back(reading.mention(words.last(), line));
  } else if (words.take("route-import from-evpn route-target")) {
    Mention& target = vrf.imports.emplace_back(reading.mention(words.last(), line));
    if (target.name.starts_with("ANY:")) target.name.replace(0, 3, "*");
  } else if (words.take("autonomous-system")) {
    if (is_main) reading.device.asn = asn_of(words.last());
  } else {
    words.take("address-family l2vpn-evpn");
    require(words.sees({"router-id", "rd", "path-selection multipath", "timers"}) || is_on(words));
  }
}

void read_static(Words words, const Statement& line, const Reading& reading, Vrf& vrf) {
  StaticRoute route{prefix_of(words.next()).network(), reading.at(line)};
  if (words.sees({"address-family ipv4-unicast"})) return;
  require(words.take("via"));
  const std::string& via = words.next();
  route.next_hop = base::parse_ipv4(via);
  route.drop = via == "blackhole" || via == "reject";
  if (!route.next_hop && !route.drop) route.interface = via;
  if (words.take("vrf")) route.vrf = words.next();
  words.take("type *");
  require(words.done());
  // A later line about one next hop adds to what is known of it.
  for (StaticRoute& known : vrf.routes) {
    if (known.prefix != route.prefix || known.next_hop != route.next_hop ||
        known.interface != route.interface)
      continue;
    if (!route.vrf.empty()) known.vrf = route.vrf;
    return;
  }
  vrf.routes.push_back(std::move(route));
}

}  // namespace

void read_cumulus_vrf(const Statement& statement, const Reading& reading) {
  if (statement.word(1) == "mgmt") return;
  Vrf& vrf = reading.vrf(statement.word(1), statement);
  Words words(statement, 2);
  if (words.take("router bgp")) {
    read_bgp(words, statement, reading, vrf);
  } else if (words.take("router static")) {
    read_static(words, statement, reading, vrf);
  } else if (words.take("evpn vni")) {
    vrf.vni = number_of(words.next());
  } else {
    require(words.done() || words.sees({"evpn enable on", "evpn state enabled", "evpn vlan", "table auto"}));
  }
}

}  // namespace closwright::tenancy::verify
