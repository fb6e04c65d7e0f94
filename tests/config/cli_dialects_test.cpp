#include <gmock/gmock.h>

#include "config/cli/eos/eos.hpp"
#include "config/cli_leaf.hpp"
#include "support/scratch.hpp"

namespace closwright::config {
namespace {

using description::IpProtocol;
using ::testing::HasSubstr;
using testing::Leaf;
using testing::net;
using ::testing::Not;

void expect_lines(const std::string& text, std::initializer_list<std::string> runs) {
  for (const std::string& run : runs) EXPECT_THAT(text, HasSubstr('\n' + run + '\n'));
}

/// The first server is tenant 17's and the second a service's, which the tenant uses.
void add_tenants(Leaf& leaf) {
  leaf.fabric.overlay = true;
  leaf.box().filters = {
      {"T17",
       17,
       {{true, net("10.0.0.0/31"), net("10.1.0.0/16"), {}, false},
        {true, net("10.0.0.0/31"), net("10.2.0.1/32"), {IpProtocol::udp, 4791, 4791}, false},
        {true, net("10.0.0.0/31"), {}, {IpProtocol::tcp, 80, 90}, true},
        {}}}};
  leaf.box().vrfs = {
      {"Vrf17", 17, 100'017, "65000:100017", {"65000:100018"}, {"Vrf18"}, {net("10.0.0.0/31")}},
      {"Vrf18", 18, 100'018, "65000:100018", {}, {}, {net("10.0.0.0/30")}}};
  leaf.box().ports[0].filter = 0;
  leaf.box().ports[0].vrf = 0;
  leaf.box().ports[1].vrf = 1;
}

TEST(Eos, WritesALosslessLeaf) {
  Leaf leaf(", pfc: {watchdog: true}");
  leaf.box().ports[2].drained = true;
  const File file = leaf.write("eos");
  EXPECT_EQ(file.path, "leaf1.cfg");
  expect_lines(file.content,
               {"! No real parser has checked this dialect: try it on one switch first.", "hostname leaf1",
                "interface Management1\n   ip address 192.0.2.5/24", "qos map dscp 26 to traffic-class 3",
                "qos map dscp 27 to traffic-class 0", "qos map dscp 48 to traffic-class 6",
                "   ingress threshold 1/8\n   ingress headroom bytes 200000",
                // 100,000 twice, and 200,000.
                "platform trident mmu headroom-pool limit bytes 400000",
                "priority-flow-control pause watchdog default timeout 0.20",
                R"(qos profile ROCE_200G
   qos trust dscp
   priority-flow-control on
   priority-flow-control priority 3 no-drop
   priority-flow-control pause watchdog
   uc-tx-queue 0
      no priority
      bandwidth percent 1
   uc-tx-queue 3
      no priority
      bandwidth percent 99
      random-detect ecn minimum-threshold 200000 bytes maximum-threshold 800000 bytes max-mark-probability 20 weight 0
   uc-tx-queue 6
      priority strict)",
                // The second half of eight 50G lanes.
                R"(interface Ethernet1/5
   description to h2 p1
   speed 200g-4
   no switchport
   service-profile ROCE_200G
   mtu 4250
   ip address 10.0.0.2/31
   no shutdown)",
                "   speed 400g-8", "ip route 10.0.0.0/24 Null0",
                R"(router bgp 4200000001
   router-id 10.255.0.1
   maximum-paths 4
   bgp bestpath as-path multipath-relax
   neighbor 10.128.0.1 remote-as 4200000002
   neighbor 10.128.0.1 shutdown
   neighbor 10.128.0.1 description spine1
   neighbor 10.128.0.1 maximum-routes 0
   network 10.255.0.1/32
   network 10.0.0.0/24
!
end)"});
  EXPECT_THAT(leaf.findings, HasSubstr("eos cannot express a headroom for each port."));
}

TEST(Eos, KeepsTenantsApart) {
  Leaf leaf;
  add_tenants(leaf);
  expect_lines(leaf.write("eos").content,
               {R"(ip access-list T17
   1 permit ip 10.0.0.0/31 10.1.0.0/16
   2 permit udp 10.0.0.0/31 host 10.2.0.1 eq 4791
   3 permit tcp 10.0.0.0/31 range 80 90 any established
   4 deny ip any any)",
                "   ip access-group T17 in\n   mtu 4250\n   vrf Vrf17\n   ip address 10.0.0.0/31",
                R"(   vxlan vrf Vrf18 vni 100018
   vxlan qos ecn propagation
   vxlan qos dscp propagation encapsulation)",
                "      neighbor 10.128.0.1 activate\n      neighbor 10.128.0.1 next-hop-unchanged",
                R"(   vrf Vrf17
      rd 10.255.0.1:17
      route-target export evpn 65000:100017
      route-target import evpn 65000:100017
      route-target import evpn 65000:100018
      route-target import vpn-ipv4 65000:100018
      network 10.0.0.0/31
   vrf Vrf18
      rd 10.255.0.1:18
      route-target export evpn 65000:100018
      route-target import evpn 65000:100018
      route-target export vpn-ipv4 65000:100018
      network 10.0.0.0/30
      network 10.0.0.2/31)"});
}

TEST(Huawei, WritesALosslessLeaf) {
  Leaf leaf(", pfc: {watchdog: true, xoff: 300KiB, xon: 280KiB}, load_balancing: flowlet");
  leaf.box().ports[2].drained = true;
  leaf.box().reserve = 4096;
  // 100,000 bytes are 97.7 KiB and 200,000 are 195.3; 64 us are 62.5 units of 1,024 ns.
  expect_lines(
      leaf.write("huawei").content,
      {"sysname leaf1\nlldp enable\nport split dimension interface 400GE1/0/1 split-type 2*200GE\n#",
       " ecmp mode eligible flowlet-gap-time 63", " ip-dscp-inbound 26 phb af3 green",
       "drop-profile ROCE_400G\n ecn buffer-size low-limit 400000 high-limit 1600000 discard-percentage 20",
       "qos buffer headroom-pool size 392 kbytes slot 1", "dcb pfc deadlock-detect interval 100",
       "dcb pfc ROCE\n priority 3\n priority 3 deadlock-detect time 2\n priority 3 deadlock-recovery time 2",
       "interface MEth0/0/0\n ip address 192.0.2.5 255.255.255.0",
       R"(interface 400GE1/0/1:2
 undo portswitch
 description to h2 p1
 trust upstream ROCE
 trust dscp
 qos drr 0
 qos queue 0 drr weight 1
 qos drr 3
 qos queue 3 drr weight 99
 qos queue 3 wred ROCE_200G
 qos queue 3 ecn
 dcb pfc enable ROCE mode manual
 dcb pfc buffer 3 hdrm 98 kbytes
 dcb pfc buffer 3 guaranteed 4096 bytes
 dcb pfc buffer 3 xoff static 300 kbytes xon offset 20 kbytes
 mtu 4250
 ip address 10.0.0.2 255.255.255.254
 undo shutdown)",
       R"(bgp 4200000001
 router-id 10.255.0.1
 peer 10.128.0.1 as-number 4200000002
 peer 10.128.0.1 ignore
 peer 10.128.0.1 description spine1
 ipv4-family unicast
  network 10.255.0.1 255.255.255.255
  network 10.0.0.0 255.255.255.0
  maximum load-balancing 4
  load-balancing as-path-relax
  peer 10.128.0.1 enable
#
return)"});
  EXPECT_EQ(leaf.findings, "not-expressible: huawei cannot express a watchdog that drops.\n");
}

TEST(Huawei, KeepsTenantsApart) {
  Leaf leaf;
  add_tenants(leaf);
  expect_lines(leaf.write("huawei").content,
               {R"(acl name T17 advance
 rule 1 permit ip source 10.0.0.0 0.0.0.1 destination 10.1.0.0 0.0.255.255
 rule 2 permit udp source 10.0.0.0 0.0.0.1 destination 10.2.0.1 0 destination-port eq 4791
 rule 3 permit tcp source 10.0.0.0 0.0.0.1 source-port range 80 90 tcp-flag established
 rule 4 deny ip)",
                " traffic-policy T17 inbound\n mtu 4250\n ip binding vpn-instance Vrf17",
                R"(ip vpn-instance Vrf17
 ipv4-family
  route-distinguisher 10.255.0.1:17
  vpn-target 65000:100017 export-extcommunity evpn
  vpn-target 65000:100017 import-extcommunity evpn
  vpn-target 65000:100018 import-extcommunity evpn
  vpn-target 65000:100018 import-extcommunity
 vxlan vni 100017)",
                "interface Nve1\n source 10.255.0.1\n qos phb marking dscp disable",
                "  undo policy vpn-target\n  peer 10.128.0.1 enable\n  peer 10.128.0.1 next-hop-invariable"});
  EXPECT_THAT(leaf.findings, HasSubstr("how ECN marks cross a VXLAN tunnel"));
  EXPECT_THAT(leaf.findings, HasSubstr("`pfc.alpha`"));
}

TEST(H3c, WritesALosslessLeafInCells) {
  Leaf leaf(", pfc: {watchdog: true, resume_offset: 2540}");
  // In cells of 254 bytes: 100,000 are 393.7, 200,000 are 787.4 and 800,000 are 3,149.6. An alpha of 1/8 lets
  // one queue hold a ninth.
  expect_lines(
      leaf.write("h3c").content,
      {"interface FourHundredGigE1/0/1\n using twohundredgige",
       "priority-flow-control poolid 0 headroom 1576",
       "priority-flow-control deadlock precision normal\npriority-flow-control deadlock cos 3 interval 2",
       " import 26 export 3", " queue 3 drop-level 2 low-limit 788 high-limit 3150 discard-probability 20",
       R"(interface TwoHundredGigE1/0/1:2
 port link-mode route
 description to h2 p1
 mtu 4250
 qos trust dscp
 qos wfq byte-count
 qos wfq be group 1 byte-count 1
 qos wfq af3 group 1 byte-count 99
 qos wfq cs6 group sp
 qos wred apply ROCE_200G
 priority-flow-control enable
 priority-flow-control no-drop dot1p 3
 priority-flow-control dot1p 3 headroom 394
 priority-flow-control dot1p 3 ingress-buffer dynamic 11
 priority-flow-control dot1p 3 ingress-threshold-offset 10
 priority-flow-control deadlock enable
 ip address 10.0.0.2 255.255.255.254
 undo shutdown)",
       "ip route-static 10.0.0.0 24 NULL0",
       "  balance 4\n  balance as-path-relax\n  peer 10.128.0.1 enable"});
  EXPECT_EQ(leaf.findings, "");
}

TEST(H3c, KeepsTenantsApart) {
  Leaf leaf;
  add_tenants(leaf);
  expect_lines(
      leaf.write("h3c").content,
      {" rule 3 permit tcp source 10.0.0.0 0.0.0.1 source-port range 80 90 established\n rule 4 deny ip",
       " packet-filter name T17 inbound\n ip binding vpn-instance Vrf17",
       "interface Vsi-interface17\n ip binding vpn-instance Vrf17\n l3-vni 100017",
       " peer 10.255.0.2 as-number 4200000002\n peer 10.255.0.2 connect-interface LoopBack0",
       " address-family ipv4\n  vpn-target 65000:100018 import-extcommunity\n address-family evpn"});
  EXPECT_THAT(leaf.findings, HasSubstr("how DSCP and ECN cross a VXLAN tunnel"));
}

TEST(Clis, AnnounceABondedServerFromItsArpEntry) {
  Leaf leaf;
  leaf.box().ports[1].bonded = true;
  expect_lines(
      leaf.write("eos").content,
      {"ip virtual-router mac-address 02:00:5e:00:01:01", "   switchport access vlan 3999",
       "interface Vlan3999\n   mtu 4250\n   ip address virtual 10.0.0.2/31\n   ip attached-host route export",
       "   redistribute attached-host"});
  expect_lines(leaf.write("huawei").content,
               {" port default vlan 3999", " mac-address 0200-5e00-0101\n arp direct-route enable",
                "ip ip-prefix BONDS index 2 permit 10.0.0.3 32", "  import-route direct route-policy BONDS"});
  expect_lines(leaf.write("h3c").content, {" mac-address 0200-5e00-0101\n arp route-direct advertise",
                                           "ip prefix-list BONDS index 2 permit 10.0.0.3 32"});
}

TEST(Clis, ReportWhatTheyRoundOrLack) {
  Leaf leaf(", load_balancing: destination, pfc: {watchdog: {detection: 204ms}}");
  leaf.box().ports[0].alpha = 0.1;
  leaf.box().ports[0].marking->pmax = 0.001;
  for (const char* target : {"huawei", "h3c", "eos"}) {
    leaf.write(target);
    EXPECT_THAT(leaf.findings, HasSubstr("`load_balancing: destination`"));
    EXPECT_THAT(leaf.findings, HasSubstr("a marking probability of 0.1%"));
    EXPECT_THAT(leaf.findings, HasSubstr("a watchdog detection time of 204 ms"));
  }
  EXPECT_THAT(leaf.findings, HasSubstr("a PFC alpha of 0.1"));
  expect_lines(leaf.write("eos").content, {"   ingress threshold 1/16"});
}

TEST(Clis, LeaveOutPfcAndEcnThatAreOff) {
  Leaf leaf;
  leaf.fabric.classes[1].lossless = false;
  for (SwitchPort& port : leaf.box().ports) port.marking.reset();
  for (const char* target : {"eos", "huawei", "h3c"}) {
    const std::string text = leaf.write(target).content;
    for (const char* word : {"priority-flow-control", "pfc", "headroom", "ecn", "wred"})
      EXPECT_THAT(text, Not(HasSubstr(word)));
  }
}

TEST(Clis, KeepTheBaseConfigAndReportConflicts) {
  testing::Scratch scratch;
  scratch.write(
      "eos.cfg",
      "! saved\r\nhostname old\r\nbanner motd\r\n! Keep out\r\n  end\r\nEOF\r\nvrf instance MGMT\r\n"
      "interface Management1\r\n   vrf MGMT\r\ninterface Ethernet3/1\r\n   mtu 1500\r\n   load-interval 5\r\n"
      "ip access-list T17\r\n   0 permit ip any any\r\nrouter bgp 1\r\n   timers bgp 3 9\r\n"
      "mac security\r\n   profile closwright\r\n      cipher aes256-gcm-xpn\r\nend\r\n");
  scratch.write("h3c.cfg",
                "#\n lldp global enable\n#\nvlan 1\n#\n ntp-service enable\n#\n header login %\n#\nKeep out "
                "%\n#\nreturn\n");
  Leaf leaf("", "config: {base: {eos: eos.cfg, h3c: h3c.cfg}}\n", scratch.path("c.yaml"));
  add_tenants(leaf);
  leaf.box().ports[2].macsec = true;

  const std::string eos = leaf.write("eos").content;
  expect_lines(eos, {"banner motd\n! Keep out\n  end\nEOF\nvrf instance MGMT", "      cipher aes256-gcm-xpn",
                     "interface Management1\n   vrf MGMT\n   ip address 192.0.2.5/24",
                     "   mac security profile closwright", "   no shutdown\n   load-interval 5",
                     "   timers bgp 3 9\n   address-family evpn"});
  for (const char* lost : {"hostname old", "mtu 1500", "0 permit ip any any", "router bgp 1\n"})
    EXPECT_THAT(eos, Not(HasSubstr(lost)));
  for (const char* key : {"'hostname'", "'mtu'", "'ip access-list T17'", "'router bgp'"})
    EXPECT_THAT(
        leaf.findings,
        HasSubstr(std::string("base-conflict: The base config for eos and the plan both set ") + key));
  EXPECT_THAT(leaf.findings, Not(HasSubstr("macsec-keys-missing")));

  expect_lines(leaf.write("h3c").content,
               {"vlan 1\nntp-service enable\nheader login %\n#\nKeep out %\nsysname leaf1", " mka enable"});
  EXPECT_THAT(leaf.findings, Not(HasSubstr("base-conflict")));
  EXPECT_THAT(leaf.findings, HasSubstr("macsec-keys-missing"));
}

TEST(Clis, SkipPromptsAndRefuseAnEndlessBanner) {
  const cli::Syntax& syntax = cli::eos::syntax();
  EXPECT_EQ(cli::parse("leaf1#show running-config\n<leaf1>display this\nlldp run\nleaf1#\n", syntax),
            cli::parse("lldp run", syntax));
  EXPECT_THAT(testing::refusal([&] { return cli::parse("lldp run\nbanner motd\nHello\n", syntax, "b.cfg"); }),
              HasSubstr("b.cfg:2"));
}

TEST(Clis, TheCheckOfReferencesFindsAMissingFilter) {
  const cli::Block config =
      cli::parse("interface Ethernet1\n ip access-group T2 in\nip access-list T2\n", cli::eos::syntax());
  EXPECT_THAT(testing::References::undefined(config, true), ::testing::ElementsAre("ip access-group T2 in"));
  EXPECT_TRUE(testing::References::undefined(config, false).empty());
}

}  // namespace
}  // namespace closwright::config
