#include <algorithm>

#include "tenancy/verify/dialects/reading.hpp"

// A script is a program, and is not run. Only the commands that change forwarding are looked for.
namespace closwright::tenancy::verify {
namespace {

bool runs(const Statement& line, std::initializer_list<std::string_view> commands) {
  for (std::size_t i = 0; i < line.words.size(); ++i) {
    if (line.is_any(commands, i)) return true;
  }
  return false;
}

void read_link(const Statement& line, const Reading& reading, bool nested) {
  Words words(line, 0);
  words.take("ip link set");
  words.take("dev");
  const std::string& name = words.next();
  if (starts_with_any(name, {"vlan", "vxlan"})) return;
  require(!nested && line.is("ip link set") && name.find('$') == std::string::npos);
  Interface& port = reading.interface(name, line);
  if (line.has("down")) port.down = true;
  if (line.has("nomaster")) port.vrf = reading.mention(main_vrf, line);
  if (!line.has("master") && !line.has("vrf")) return;
  port.vrf = reading.mention(line.after(line.has("master") ? "master" : "vrf"), line);
  require(reading.device.vrfs.contains(port.vrf.name));
}

void read_lines(const Statement& parent, const Reading& reading, bool nested) {
  reading.each(parent, [&](const Statement& line) {
    read_lines(line, reading, true);
    if (runs(line, {"ip link set"}) && runs(line, {"master", "nomaster", "vrf", "down"}))
      read_link(line, reading, nested);
    require(!runs(
        line,
        {"iptables",   "iptables-restore", "ebtables",   "tc filter", "brctl",      "ovs-vsctl", "vtysh",
         "ip rule",    "ip addr",          "ip address", "ip neigh",  "ip tunnel",  "nft add",   "nft insert",
         "nft delete", "nft flush",        "dnat",       "snat",      "masquerade", "fwd",       "dup"}));
    require(!runs(line, {"ip route"}) || line.has("unreachable"));
  });
}

}  // namespace

void read_script(const Statement& root, const Reading& reading) { read_lines(root, reading, false); }

}  // namespace closwright::tenancy::verify
