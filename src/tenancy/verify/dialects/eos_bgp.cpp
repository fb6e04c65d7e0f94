#include "tenancy/verify/dialects/reading.hpp"

namespace closwright::tenancy::verify {
namespace {

/// Where a statement stands below "router bgp".
struct View {
  const Reading& reading;
  bool frr = false;
  std::string vrf;
  bool evpn = false;
};

void read_neighbour(const Statement& line, const View& view) {
  const bool on = !line.is("no");
  Words words(line, on ? 1 : 2);
  require(view.vrf == main_vrf);
  Peer& peer = view.reading.peer(words.next(), line);
  if (words.take("interface")) words.take("v6only");
  if (words.take("activate")) {
    one_of(view.evpn, peer.evpn, peer.ipv4) = on;
  } else if (words.take("shutdown")) {
    peer.down = on;
  } else if (on && words.take("remote-as")) {
    peer.asn = asn_of(words.last());
  } else if (on && words.take_any({"peer-group", "peer group"})) {
    if (!words.done()) peer.group = words.last();
  } else if (on && !view.evpn && words.take("route-map")) {
    const Mention map = view.reading.mention(words.next(), line);
    one_of(words.last() == "in", peer.map_in, peer.map_out) = map;
  } else {
    require(
        words.done() ||
        words.sees({"description", "maximum-routes", "send-community", "next-hop-unchanged", "bfd", "timers",
                    "password", "update-source", "ebgp-multihop", "soft-reconfiguration", "capability",
                    "advertisement-interval", "graceful-restart", "attribute-unchanged next-hop"}));
  }
}

void read_targets(const Statement& line, const View& view, Vrf& vrf) {
  Words words(line, 1);
  const std::string& way = words.next();
  const bool local = words.take("vpn-ipv4");
  require(local || words.take("evpn") || view.evpn);
  require(way == "import" || way == "export" || way == "both");
  while (!words.done()) {
    const Mention target = view.reading.mention(words.next(), line);
    require(target.name == "auto" || target.name.find(':') != std::string::npos);
    if (way != "import") (local ? vrf.local_exports : vrf.exports).push_back(target);
    if (way != "export") (local ? vrf.local_imports : vrf.imports).push_back(target);
  }
  if (!view.frr) vrf.advertises = true;
}

Mention map_at_end(Words& words, const Statement& line, const View& view) {
  if (words.done()) return {};
  require(words.take("route-map"));
  return view.reading.mention(words.last(), line);
}

/// False if the line is not about the routes that a VRF announces or takes.
bool read_routes(const Statement& line, const View& view) {
  Vrf& vrf = view.reading.vrf(view.vrf, line);
  Words words(line, 0);
  if (words.take("network")) {
    vrf.networks.push_back({words.prefix(), view.reading.at(line)});
  } else if (words.take("aggregate-address")) {
    vrf.aggregates.push_back({words.prefix(), view.reading.at(line), words.take("summary-only")});
  } else if (words.take("redistribute connected")) {
    vrf.redistributed[Origin::connected] = {true, map_at_end(words, line, view)};
  } else if (words.take("redistribute static")) {
    vrf.redistributed[Origin::fixed] = {true, map_at_end(words, line, view)};
  } else if (words.take("redistribute attached-host")) {
    vrf.redistributed[Origin::host] = {true, map_at_end(words, line, view)};
  } else if (words.take("advertise ipv4 unicast")) {
    vrf.advertises = true;
    vrf.advertise_map = map_at_end(words, line, view);
  } else if (words.take("import vrf route-map")) {
    vrf.from_map = view.reading.mention(words.next(), line);
  } else if (words.take("import vrf")) {
    vrf.from_vrfs.push_back(view.reading.mention(words.next(), line));
  } else {
    return false;
  }
  require(words.done());
  return true;
}

void read_view(const Statement& parent, const View& view) {
  view.reading.each(parent, [&](const Statement& line) {
    if (line.is_any({"neighbor", "no neighbor"})) {
      read_neighbour(line, view);
    } else if (line.is_any({"address-family evpn", "address-family l2vpn evpn", "address-family ipv4"})) {
      read_view(line, {view.reading, view.frr, view.vrf, line.has("evpn")});
    } else if (line.is("vrf *")) {
      read_view(line, {view.reading, view.frr, line.words[1]});
    } else if (line.is("route-target")) {
      read_targets(line, view, view.reading.vrf(view.vrf, line));
    } else if (line.is("no bgp default ipv4-unicast")) {
      if (view.vrf == main_vrf) view.reading.device.ipv4_by_default = false;
    } else if (!read_routes(line, view)) {
      require(line.is_any({"router-id", "rd", "maximum-paths", "timers", "update-delay", "update",
                           "graceful-restart", "bgp router-id", "bgp bestpath", "bgp log-neighbor-changes",
                           "bgp graceful-restart", "bgp ebgp-requires-policy", "bgp deterministic-med",
                           "bgp suppress-fib-pending", "bgp default ipv4-unicast"},
                          line.is("no") ? 1 : 0) ||
              line.is("advertise-all-vni"));
    }
  });
}

}  // namespace

void read_eos_bgp(const Statement& router, const Reading& reading, bool frr) {
  Words words(router, 2);
  const std::uint32_t asn = asn_of(words.next());
  const View view{reading, frr, words.take("vrf") ? words.next() : main_vrf};
  require(words.done());
  if (view.vrf == main_vrf) reading.device.asn = asn;
  read_view(router, view);
}

}  // namespace closwright::tenancy::verify
