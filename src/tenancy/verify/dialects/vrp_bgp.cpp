#include "tenancy/verify/dialects/reading.hpp"

namespace closwright::tenancy::verify {
namespace {

/// Where a statement stands below "bgp".
struct View {
  const Reading& reading;
  bool comware = false;
  std::string vrf;
  bool evpn = false;
};

void read_peer(const Statement& line, const View& view) {
  const bool on = !line.is("undo");
  Words words(line, on ? 1 : 2);
  require(view.vrf == main_vrf);
  Peer& peer = view.reading.peer(words.next(), line);
  if (words.take("enable")) {
    one_of(view.evpn, peer.evpn, peer.ipv4) = on;
  } else if (words.take("ignore")) {
    peer.down = on;
  } else if (on && words.take("as-number")) {
    peer.asn = asn_of(words.last());
  } else if (on && words.take("group")) {
    peer.group = words.last();
  } else if (on && !view.evpn && words.take("route-policy")) {
    const Mention map = view.reading.mention(words.next(), line);
    one_of(words.last() == "import", peer.map_in, peer.map_out) = map;
  } else if (words.take("connect-interface")) {
    // Comware ends its tunnels where its EVPN sessions run from.
    if (view.comware && words.peek().starts_with("Loop")) view.reading.device.tunnel_source = words.last();
  } else {
    require(words.sees({"description", "ebgp-max-hop", "next-hop-invariable", "bfd", "timer", "password",
                        "advertise-community", "route-update-interval"}));
  }
}

void read_import(const Statement& line, const View& view, Vrf& vrf) {
  Words words(line, 1);
  const bool direct = words.take("direct");
  require(direct || words.take("static"));
  Vrf::Redistribution how{true};
  if (words.take("route-policy")) how.map = view.reading.mention(words.next(), line);
  require(words.done());
  vrf.redistributed[direct ? Origin::connected : Origin::fixed] = how;
  if (direct) vrf.redistributed[Origin::host] = how;
}

void read_view(const Statement& parent, const View& view) {
  const Reading& reading = view.reading;
  Vrf& vrf = reading.vrf(view.vrf, parent);
  if (view.comware && view.vrf != main_vrf) vrf.advertises = true;
  reading.each(parent, [&](const Statement& line) {
    Words words(line, 0);
    if (line.is_any({"peer", "undo peer"})) {
      read_peer(line, view);
    } else if (words.take_any({"ipv4-family vpn-instance", "ip vpn-instance"})) {
      read_view(line, {reading, view.comware, words.last()});
    } else if (line.is_any({"ipv4-family unicast", "address-family ipv4", "l2vpn-family evpn",
                            "address-family l2vpn evpn"})) {
      read_view(line, {reading, view.comware, view.vrf, line.has("evpn")});
    } else if (words.take("network")) {
      vrf.networks.push_back({words.prefix(), reading.at(line)});
      require(words.done());
    } else if (words.take("aggregate")) {
      vrf.aggregates.push_back({words.prefix(), reading.at(line), words.take("detail-suppressed")});
      require(words.done());
    } else if (line.is("import-route")) {
      read_import(line, view, vrf);
    } else if (words.take("advertise l2vpn evpn")) {
      vrf.advertises = true;
    } else if (line.is("undo default ipv4-unicast")) {
      reading.device.ipv4_by_default = false;
    } else {
      require(
          line.is_any({"router-id", "group * external", "maximum load-balancing", "load-balancing", "balance",
                       "timer", "graceful-restart", "private-4-byte-as", "undo policy vpn-target"}));
    }
  });
}

}  // namespace

void read_vrp_bgp(const Statement& router, const Reading& reading, bool comware) {
  reading.device.asn = asn_of(Words(router, 1).last());
  read_view(router, {reading, comware, main_vrf});
}

}  // namespace closwright::tenancy::verify
