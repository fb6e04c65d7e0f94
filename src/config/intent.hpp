#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "base/ipv4.hpp"
#include "cluster/cluster.hpp"
#include "description/configuration.hpp"
#include "description/description.hpp"
#include "description/tenancy.hpp"
#include "tenancy/policy.hpp"

/// What every device shall do, in no vendor's words. Writers translate it, and decide nothing.
///
/// Each name in it is a plain word: letters, digits, dots, dashes and underscores, with a letter or digit
/// first. A port's may hold slashes too. So none needs quoting in a config, and a device's is a file name.
namespace closwright::config {

using base::Ipv4;
using base::Prefix;
using cluster::none;

/// A priority is also a queue, a priority group and an InfiniBand service level.
struct TrafficClass {
  enum class Use : std::uint8_t { other, data, cnp };

  int priority = 0;
  int dscp = 0;  ///< A DSCP that no class has goes to priority 0.
  Use use = Use::other;
  bool lossless = false;
  bool strict = false;
  int percent = 0;  ///< Its share among the classes that are not strict. The shares add up to 100.
};

/// Stateless, and the first that matches decides. A prefix of length 0 matches any address.
struct Rule {
  bool permit = false;
  Prefix source;
  Prefix destination;
  description::PortRange ports;  ///< The protocol, and the destination's ports.
  bool reply = false;  ///< `ports` are the source's instead, and a TCP segment must have ACK or RST set.
};

/// For IPv4 packets that come in from a server. The last rule denies all.
struct Filter {
  std::string name;  ///< Such as T17 or T17_G2. It stays the same while the tenant does.
  int id = 0;        ///< Its tenant's; 1 for the servers of no tenant.
  std::vector<Rule> rules;
};

/// A tenant's or a service's routing table on a leaf, joined to its peers by EVPN type-5 routes over VXLAN.
struct Vrf {
  std::string name;  ///< Such as Vrf17.
  int id = 0;        ///< Free to use as a VLAN, and as the second half of a route distinguisher.
  std::uint32_t vni = 0;
  std::string route_target;
  std::vector<std::string> imports;  ///< Route targets besides its own.
  std::vector<std::string> leaks;    ///< Those of the VRFs so imported that are on this switch too, by name.
  std::vector<Prefix> networks;      ///< Its ports' networks on this switch, summarised.
};

struct SwitchPort {
  cluster::PortId id = 0;
  std::string label;  ///< As in the plan's cable list.
  int number = 0;     ///< Of the switch's physical port, from 1.
  int split = 1;      ///< How many links that port is broken out into,
  int part = 0;       ///< and which of them this is, from 0.
  std::string given;  ///< The device's own name for it, where a cable list or the inventory gives one.
  base::Rate speed;
  base::Length cable;
  std::string peer;                  ///< The device at the other end,
  std::string peer_label;            ///< and its port in the plan.
  cluster::ServerId server = none;   ///< That device, if it is a server,
  std::uint32_t peer_switch = none;  ///< or else its index among the fabric's switches,
  std::uint32_t peer_port = none;    ///< and the index of its port there.

  std::optional<Prefix>
      address;  ///< This end of a /31. None on InfiniBand, or towards a bond's standby on the same leaf.
  Ipv4 peer_address = 0;
  std::uint32_t peer_asn = 0;  ///< 0 where no BGP session runs.
  bool drained = false;        ///< Its session is shut down, and the link stays up.
  bool macsec = false;  ///< With the keys that the site's base config holds under the name `closwright`.
  /// Towards a bond. Both members' ports have the same address, and `shared_gateway_mac`. The leaf that has
  /// the server's ARP entry announces it as a host route, and nothing else announces the /31 from the
  /// standby's leaf.
  bool bonded = false;

  base::Bytes headroom = 0;  ///< For each lossless class.
  double alpha = 0;  ///< The dynamic threshold of a lossless class, where the fabric has no fixed xoff.
  std::optional<description::Marking> marking;  ///< For the queues of data classes.

  std::uint32_t filter = none;    ///< Index into Switch::filters.
  std::uint32_t vrf = none;       ///< Index into Switch::vrfs.
  std::optional<base::Rate> cap;  ///< The server's NIC keeps to this rate. A switch cannot without dropping.
};

inline constexpr const char* shared_gateway_mac = "02:00:5e:00:01:01";

/// What the inventory says of a device.
struct Identity {
  std::string name;     ///< Its real one, or else the plan's.
  std::string planned;  ///< The plan's, which need not be a plain word.
  std::string serial;
  std::optional<Prefix> management;
  std::string mac;  ///< Six bytes in lower case with colons, or empty.
};

struct Switch : Identity {
  cluster::NodeId node = 0;
  int tier = 0;
  const description::Switch* model = nullptr;
  std::optional<std::uint64_t> guid;
  std::uint32_t asn = 0;
  Ipv4 loopback = 0;  ///< Also its router id, and its end of VXLAN tunnels.
  std::vector<Prefix>
      networks;  ///< Its subnets of servers, one for each rail; it announces them and its loopback.
  std::vector<std::pair<std::uint32_t, Prefix>>
      subnets;                    ///< The same by rail, from 1, also where VRFs hide them.
  std::vector<SwitchPort> ports;  ///< Those with a cable, by number and part.
  base::Bytes shared_buffer = 0;  ///< What headrooms and reserves leave.
  base::Bytes reserve = 0;        ///< For each port and lossless class.
  std::vector<Filter> filters;
  std::vector<Vrf> vrfs;
};

struct Fabric {
  std::string name;
  const description::Fabric* spec =
      nullptr;  ///< With PFC, the watchdog, DCQCN and load balancing, as simulated.
  const description::FabricConfiguration* settings = nullptr;
  const cluster::Fabric* graph = nullptr;
  description::Dialect dialect = description::Dialect::sonic;  ///< The one written when no target is named.
  bool infiniband = false;
  bool routed = false;    ///< Ethernet switches that run BGP. A scheduled fabric has neither flag.
  bool isolated = false;  ///< There are tenants, and this fabric keeps them apart.
  bool overlay =
      false;         ///< It does so with VRFs, so each session also carries EVPN routes with their next hops.
  int host_mtu = 0;  ///< Of IP packets.
  int switch_mtu = 0;  ///< The same, with room for a tunnel.
  int paths = 1;       ///< The most equal next hops that any switch has.
  Prefix host_pool;
  Prefix loopback_pool;
  std::vector<TrafficClass> classes;  ///< By priority; 0 is always there.
  std::vector<Switch> switches;       ///< As in `graph`.
};

/// One port of a NIC, with a cable in it.
struct Nic {
  std::uint32_t fabric = 0;
  cluster::NodeId node = 0;
  std::string label;  ///< As in the plan's cable list.
  std::uint32_t rail = 0;
  std::string interface;
  std::string rdma_device;
  bool names_assumed = false;  ///< Neither the inventory nor the description gave the two names above.
  std::string mac;
  std::optional<std::uint64_t> guid;  ///< The port's.
  base::Rate speed;
  base::Length cable;
  std::uint32_t leaf = none;       ///< Index among its fabric's switches,
  std::uint32_t leaf_port = none;  ///< and among that one's ports.

  std::string bond;  ///< The active-backup bond that it is a member of. The fields below are then the bond's.
  bool standby = false;
  std::optional<Prefix> address;  ///< A /31 with its gateway. None on InfiniBand.
  Ipv4 gateway = 0;
  int table = 0;        ///< Its own routing table, for packets from its address.
  Prefix rail_network;  ///< Every address of its rail.
  /// All that its gateway leads to: its rail, the other rails that switches join to it, and services.
  std::vector<Prefix> reaches;
  int priority = 0;  ///< The class that this server's jobs send in.
  std::optional<base::Rate> cap;
};

struct Host : Identity {
  cluster::ServerId server = 0;
  const description::ServerGroup* group = nullptr;
  tenancy::MemberId member = none;
  std::vector<Nic> nics;  ///< Fabric by fabric.
};

/// It points into the description and the cluster that it was made from.
struct Intent {
  const description::Description* description = nullptr;
  const cluster::Cluster* cluster = nullptr;
  tenancy::Policy policy;
  std::vector<Fabric> fabrics;  ///< As in the cluster.
  std::vector<Host> hosts;      ///< By server.
  base::Findings findings;
};

/// `cluster` is the one that `plan::plan_cluster` made, so that headroom follows the real cables.
/// Throws InputError for an exhausted pool, a name that is no plain word, or a faulty inventory.
Intent make_intent(const description::Description& description, const cluster::Cluster& cluster);

}  // namespace closwright::config
