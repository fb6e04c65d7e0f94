#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.hpp"
#include "config/run.hpp"
#include "formats/observed/switch/sonic_tables.hpp"
#include "plan/plan.hpp"
#include "support/findings.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"

namespace closwright::config {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::refusal;
using testing::Scratch;

/// Four leaves with two servers each, under two spines.
constexpr const char* clos = R"(
servers: {h: {names: "h[0-7]", nic_speed: 100G}}
fabrics:
  net:
    switch: {ports: 4, speed: 100G, buffer: 8MB, latency: 0ns}
    topology: {kind: fat-tree, tiers: 2}
    links: {delay: 1us}
    mtu: 4096
)";

/// The first leaf has h0 and h1.
constexpr const char* tenants = R"(
services: {store: {id: 9, servers: h1}}
tenants:
  blue: {id: 3, servers: h7, uses: [store]}
  red:
    id: 2
    servers: "h[0,2-3]"
    uses: [store]
    groups: {front: "h[2-3]", back: h0}
    allow: [{from: back, to: front, ports: [udp/8000-8100]}, {from: front, to: back, ports: [tcp/22]}]
)";

std::string one_switch(const std::string& model, const std::string& speed, int servers) {
  return "servers: {h: {count: " + std::to_string(servers) + ", nic_speed: " + speed +
         "}}\nfabrics: {net: {switch: " + model + ", mtu: 4096, topology: {kind: fat-tree, tiers: 1}}}\n";
}

/// The first switch's file, and all findings.
struct Made {
  Made(const std::string& target, const std::string& yaml, const Strings& overrides = {}) {
    const description::Description description = description::parse(yaml, "c.yaml", overrides);
    const plan::Planned planned = plan::plan_cluster(description);
    const Configs configs = write_configs(make_intent(description, planned.cluster), {target});
    file = configs.targets.at(0).files.at(0);
    findings = testing::text_of(configs.findings);
    if (target == "sonic") db = Json::parse(file.content);
  }

  File file;
  std::string findings;
  Json db;
};

std::string lossless_name(const Json& db) { return db["BUFFER_PG"]["Ethernet0|3"]["profile"]; }
Json lossless_profile(const Json& db) { return db["BUFFER_PROFILE"][lossless_name(db)]; }
std::int64_t number(const Json& text) { return std::stoll(text.get<std::string>()); }

TEST(Sonic, WritesTheSimulatedSettings) {
  const Made made("sonic", clos,
                  {"fabrics.net.pfc={headroom: 100000, alpha: 0.25, watchdog: true}",
                   "fabrics.net.ecn={kmin: 5000, kmax: 200000, pmax: 0.01}"});
  const Json& db = made.db;
  EXPECT_EQ(db["DSCP_TO_TC_MAP"]["AZURE"]["26"], "3");
  EXPECT_EQ(db["DSCP_TO_TC_MAP"]["AZURE"]["27"], "0");
  EXPECT_EQ(db["PORT_QOS_MAP"]["Ethernet0"]["pfc_enable"], "3");
  EXPECT_EQ(lossless_profile(db)["xoff"], "100000");
  EXPECT_EQ(lossless_profile(db)["dynamic_th"], "-2");
  EXPECT_EQ(db["BUFFER_POOL"]["ingress_lossless_pool"]["size"], "7600000");
  // Under any other name, SONiC's buffer manager would put the vendor's profile in its place.
  EXPECT_EQ(lossless_name(db),
            "pg_lossless_100000_" + db["CABLE_LENGTH"]["AZURE"]["Ethernet0"].get<std::string>() + "_profile");
  const Json curve = db["WRED_PROFILE"][db["QUEUE"]["Ethernet0|3"]["wred_profile"].get<std::string>()];
  EXPECT_EQ(curve["green_min_threshold"], "5000");
  EXPECT_EQ(curve["green_drop_probability"], "1");
  EXPECT_EQ(db["PFC_WD"]["Ethernet0"]["detection_time"], "200");
  EXPECT_THAT(made.findings, HasSubstr("note platform-unknown"));
  EXPECT_THAT(made.findings, Not(HasSubstr("warning")));
}

TEST(Sonic, FitsSettingsToTheChip) {
  const Strings settings{"fabrics.net.pfc={headroom: 41780, alpha: 0.1}", "fabrics.net.frames.header=82"};
  // Ten packets of 4,178 bytes take 22 cells of 192 bytes each, or 17 of 254.
  const Made spectrum("sonic", one_switch("sn5600", "400G", 4), settings);
  EXPECT_EQ(number(lossless_profile(spectrum.db)["xoff"]), 220 * 192);
  EXPECT_EQ(number(lossless_profile(spectrum.db)["size"]), (220 * 192) + 19456);
  EXPECT_THAT(spectrum.findings, HasSubstr("sonic gets 0.125 for pfc.alpha, where 0.1 was simulated"));
  const Made tomahawk("sonic", one_switch("tomahawk5", "400G", 4), settings);
  EXPECT_EQ(number(tomahawk.db["BUFFER_POOL"]["ingress_lossless_pool"]["xoff"]), 4 * 170 * 254);
  EXPECT_EQ(tomahawk.db["DEVICE_METADATA"]["localhost"]["hwsku"], "Arista-7060X6-64PE-B-O128");
}

TEST(Sonic, AFixedXoffIsAStaticThreshold) {
  const Made made("sonic", clos, {"fabrics.net.pfc={xoff: 50000, xon: 30000}"});
  EXPECT_EQ(made.db["BUFFER_POOL"]["ingress_lossless_pool"]["mode"], "static");
  EXPECT_EQ(lossless_profile(made.db)["static_th"], "50000");
  EXPECT_EQ(lossless_profile(made.db)["xon_offset"], "20000");
  EXPECT_THAT(Made("cumulus", clos, {"fabrics.net.pfc.xoff=50000"}).findings, HasSubstr("a fixed pfc.xoff"));
}

TEST(Sonic, BreaksOutTheUsersPorts) {
  Scratch scratch;
  const std::string yaml = one_switch("{ports: 2, speed: 200G}", "100G", 3);
  const auto with = [&](const std::string& rows) {
    const auto path = scratch.write("p.ini", "# name lanes alias index\n" + rows);
    return Made("sonic", yaml, {"config.fabrics.net.port_config=" + path.string()}).db["PORT"];
  };
  const Json ports = with("Ethernet0 33,34,35,36 Ethernet1/1 0\nEthernet4 9,10,11,12 Ethernet2/1 1\n");
  EXPECT_EQ(ports["Ethernet2"]["lanes"], "35,36");
  EXPECT_EQ(ports["Ethernet2"]["alias"], "Ethernet1/3");
  EXPECT_EQ(ports["Ethernet4"]["index"], "1");
  EXPECT_EQ(ports["Ethernet6"]["admin_status"], "down");
  EXPECT_THAT(refusal([&] { return with("Ethernet0 1,2 a 1\n"); }), HasSubstr("cannot hold the cables"));
  EXPECT_THAT(refusal([&] { return with("Ethernet0 1,x a 1\n"); }), HasSubstr("p.ini:2: "));
  EXPECT_THAT(refusal([&] { return with("Ethernet0 1,2 a 1\nEthernet2 2,3 b 2\n"); }), HasSubstr("repeats"));
  EXPECT_THAT(refusal([&] { return with("Ethernet0 1,2 a\"b 1\n"); }), HasSubstr("no name and alias"));
}

TEST(Sonic, GoesByTheNamesOfACableList) {
  Scratch scratch;
  const auto cables = scratch.write(
      "c.csv", "a_device,a_port,b_device,b_port,speed\nh0,1,s,Ethernet20,400G\nh1,1,s,Ethernet104,400G\n");
  const Made made("sonic", one_switch("sn5600", "400G", 2),
                  {"servers.h={names: 'h[0-1]', nic_speed: 400G}",
                   "fabrics.net.topology={kind: file, path: " + cables.string() + "}"});
  EXPECT_EQ(made.db["PORT"]["Ethernet20"]["description"], "h0:1");
  EXPECT_EQ(made.db["PORT"]["Ethernet20"]["lanes"], "20,21,22,23");
  EXPECT_EQ(made.db["PORT"]["Ethernet104"]["description"], "h1:1");
}

TEST(Sonic, KeepsTheBaseConfigAndNamesConflicts) {
  Scratch scratch;
  const auto with = [&](const std::string& text) {
    return Made("sonic", clos, {"config.base.sonic=" + scratch.write("b.json", text).string()});
  };
  const Made made = with(R"({"NTP_SERVER": {"a\"b": {}}, "DEVICE_METADATA": {"localhost": {"hwsku": "X"}},
    "PORT": {"Ethernet0": {"lanes": "0,1", "autoneg": "on"}, "Ethernet2": {"lanes": "2,3"}, "Ethernet64": {"lanes": "64"}},
    "QUEUE": {"Ethernet0|3-4": {}, "Ethernet2|0": {}, "Ethernet64|0": {}}})");
  EXPECT_TRUE(made.db["NTP_SERVER"].contains("a\"b"));
  EXPECT_EQ(made.db["DEVICE_METADATA"]["localhost"]["hwsku"], "X");
  EXPECT_EQ(made.db["PORT"]["Ethernet0"]["autoneg"], "on");
  EXPECT_EQ(made.db["PORT"]["Ethernet0"]["lanes"], "0,1,2,3");
  EXPECT_FALSE(made.db["PORT"].contains("Ethernet2"));
  EXPECT_FALSE(made.db["QUEUE"].contains("Ethernet0|3-4") || made.db["QUEUE"].contains("Ethernet2|0"));
  EXPECT_TRUE(made.db["QUEUE"].contains("Ethernet64|0"));
  EXPECT_THAT(
      made.findings,
      HasSubstr("warning base-conflict: The plan replaces what the base config has in PORT and QUEUE."));
  const Made other_box = with(R"({"PORT": {"Ethernet64": {"lanes": "0,1"}}, "BUFFER_POOL": {"p": {}}})");
  EXPECT_FALSE(other_box.db["PORT"].contains("Ethernet64"));
  EXPECT_THAT(other_box.findings, HasSubstr("buffer pools of its own"));
  EXPECT_EQ(with("{}").db, Made("sonic", clos).db);
  EXPECT_THAT(refusal([&] { return with("{\n\"PORT\": }"); }), HasSubstr("b.json:2: this is not JSON"));
  EXPECT_THAT(refusal([&] { return with(R"({"PORT": [1]})"); }), HasSubstr("no table of entries"));
}

TEST(Sonic, APatchLeadsThereAndBack) {
  const Made before("sonic", clos);
  const Made after("sonic", std::string(clos) + tenants, {"config.drained=[spine-1]"});
  const auto patch = [](const Made& from, const Made& to) {
    return from.db.patch(Json::parse(find_target("sonic")->change(from.file, to.file).value().content));
  };
  EXPECT_EQ(patch(before, after), after.db);
  EXPECT_EQ(patch(after, before), before.db);
  for (const Json& session : after.db["BGP_NEIGHBOR"])
    EXPECT_EQ(session["admin_status"], session["name"] == "spine-1" ? "down" : "up");
}

TEST(Sonic, RepliesNeedAckOrResetAndTheLastRuleDropsOnlyIpv4) {
  const Json db = Made("sonic", std::string(clos) + tenants).db;
  std::map<std::int64_t, Json> rules;
  for (const auto& [key, rule] : db["ACL_RULE"].items()) {
    if (key.starts_with("T2_G2|")) rules[number(rule["PRIORITY"])] = rule;
  }
  EXPECT_EQ(db["ACL_TABLE"]["T2_G2"]["ports"], Json::array({"Ethernet0"}));
  Json last = rules.begin()->second;
  last.erase("PRIORITY");
  EXPECT_EQ(last, Json({{"PACKET_ACTION", "DROP"}, {"ETHER_TYPE", "2048"}}));
  std::set<std::string> matches;
  for (const auto& [priority, rule] : rules)
    matches.insert(rule.value("L4_SRC_PORT", "") + rule.value("TCP_FLAGS", "") +
                   rule.value("L4_DST_PORT_RANGE", ""));
  EXPECT_THAT(matches, ::testing::ElementsAre("", "220x04/0x04", "220x10/0x10", "8000-8100"));
}

TEST(Overlay, AServiceIsReachedAndPassesNoRoutesOn) {
  const Strings vrfs{"config.fabrics.net.isolation=vrf"};
  const Json db = Made("sonic", std::string(clos) + tenants, vrfs).db;
  EXPECT_EQ(db["BGP_GLOBALS_AF"]["Vrf2|l2vpn_evpn"]["import-rts"],
            Json::array({"65000:100002", "65000:100009"}));
  EXPECT_EQ(std::ranges::count(db["STATIC_ROUTE"], "Vrf9",
                               [](const Json& r) { return r.value("nexthop-vrf", ""); }),
            1);
  const std::string text = Made("cumulus", std::string(clos) + tenants, vrfs).file.content;
  EXPECT_THAT(text, HasSubstr("nv set nve vxlan encapsulation dscp action copy\n"));
  EXPECT_THAT(
      text,
      HasSubstr("vrf Vrf9 router bgp address-family ipv4-unicast route-export to-evpn route-map OWN_Vrf9\n"));
  EXPECT_THAT(
      text,
      HasSubstr(
          "vrf Vrf2 router bgp address-family ipv4-unicast route-import from-vrf route-map INTO_Vrf2\n"));
  const auto listed = [&](const std::string& name) {
    const std::string start = "prefix-list " + name + " rule 1 match ";
    const std::size_t at = text.find(start) + start.size();
    return text.substr(at, text.find(' ', at) - at);
  };
  EXPECT_EQ(listed("INTO_Vrf2"), listed("OWN_Vrf9"));
  EXPECT_NE(listed("OWN_Vrf2"), listed("OWN_Vrf9"));
}

TEST(Cumulus, WritesTheSimulatedSettings) {
  const Made made("cumulus", one_switch("sn5600", "400G", 4),
                  {"fabrics.net.pfc={headroom: 41780, alpha: 0.25, watchdog: {detection: 600ms}}",
                   "fabrics.net.frames.header=82"});
  for (const char* line : {"interface swp1 link breakout 2x\n", "interface swp2s1 link speed 400G\n",
                           "dscp 26 switch-priority 3\n", "ingress-lossless-buffer shared-alpha alpha_1_4\n",
                           "port-buffer 61696\n", "polling-interval 200\n", "robustness 3\n"})
    EXPECT_THAT(made.file.content, HasSubstr(line));
}

TEST(Cumulus, AdaptiveRoutingIsForLinksBetweenSwitches) {
  const Strings adaptive{"fabrics.net.load_balancing=adaptive"};
  const Made made("cumulus", clos, adaptive);
  EXPECT_THAT(made.file.content, HasSubstr("swp3 router adaptive-routing enable on"));
  EXPECT_THAT(made.file.content, Not(HasSubstr("swp2 router adaptive-routing")));
  EXPECT_THAT(made.findings, Not(HasSubstr("load_balancing")));
  EXPECT_THAT(Made("sonic", clos, adaptive).findings,
              HasSubstr("sonic cannot express load_balancing: adaptive"));
  EXPECT_THAT(Made("cumulus", clos, {"fabrics.net.congestion_control=hpcc"}).findings,
              HasSubstr("telemetry"));
}

TEST(Cumulus, KeepsTheBaseConfigAndNamesConflicts) {
  Scratch scratch;
  const auto with = [&](const std::string& text) {
    return Made("cumulus", clos, {"config.base.cumulus=" + scratch.write("b", text).string()});
  };
  const Made made = with(
      "nv set interface swp3-4,9 link mtu 1500\nnv set system message pre-login 'a  b'\n"
      "nv set qos roce enable on\nnv set interface lo ip address 192.0.2.1/32\n");
  EXPECT_THAT(made.file.content, HasSubstr("own\nnv set interface swp9 link mtu 1500\n"
                                           "nv set system message pre-login 'a  b'\n"
                                           "nv set interface lo ip address 192.0.2.1/32\n#"));
  EXPECT_THAT(made.findings, HasSubstr("replaces 3 commands of the base config"));
  EXPECT_THAT(refusal([&] { return with("\n- set:\n"); }), HasSubstr("b:2: "));
  EXPECT_THAT(refusal([&] { return with("nv set system message 'a\nb'\n"); }), HasSubstr("b:1: "));
}

/// The lines that stand after `commands`, as NVUE's tree would hold them.
std::set<std::string> run(std::set<std::string> lines, const std::string& commands) {
  for (const std::string_view line : base::split(commands, '\n')) {
    if (line.starts_with("nv set ")) lines.emplace(std::string(line.substr(7)) + ' ');
    if (!line.starts_with("nv unset ")) continue;
    std::erase_if(lines,
                  [&](const std::string& own) { return own.starts_with(std::string(line.substr(9)) + ' '); });
  }
  return lines;
}

TEST(Cumulus, AChangeLeadsFromAnyConfigToAnyOther) {
  const std::string shared = std::string(clos) + tenants;
  const std::vector<Made> all{{"cumulus", clos},
                              {"cumulus", clos, {"config.drained=[spine-1]"}},
                              {"cumulus", shared},
                              {"cumulus", shared, {"config.fabrics.net.isolation=vrf"}},
                              {"cumulus", clos, {"fabrics.net.pfc={priorities: [2, 3], watchdog: true}"}},
                              {"cumulus", one_switch("sn5600", "400G", 4), {"fabrics.net.pfc=false"}}};
  const auto change = [](const Made& from, const Made& to) {
    return find_target("cumulus")->change(from.file, to.file).value().content;
  };
  for (const Made& from : all) {
    for (const Made& to : all) {
      std::set<std::string> running = run({"system timezone UTC "}, from.file.content);
      EXPECT_EQ(run(running, change(from, to)), run({"system timezone UTC "}, to.file.content));
    }
  }
  EXPECT_EQ(std::ranges::count(change(all[0], all[1]), '\n'), 2);
  EXPECT_THAT(change(all[2], all[0]), HasSubstr("nv unset acl T9\n"));
}

TEST(Tables, AreCheckedWhereTheirSizeIsKnown) {
  EXPECT_THAT(Made("sonic", clos).findings, Not(HasSubstr("table-size")));
  // Six loopbacks, four subnets and four links of its own.
  EXPECT_THAT(Made("sonic", clos, {"config.fabrics.net.tables.routes=13"}).findings,
              HasSubstr("error table-size: A switch of fabric 'net' needs up to 14 routes, and holds 13."));
  EXPECT_THAT(Made("sonic", clos, {"config.fabrics.net.tables.routes=14"}).findings,
              Not(HasSubstr("table-size")));
  const std::string one =
      one_switch("{ports: 4, speed: 100G}", "100G", 4) + "tenants: {a: {servers: 'h-[1-4]'}}";
  EXPECT_THAT(Made("sonic", one).findings,
              HasSubstr("note table-size: A switch of fabric 'net' needs up to 2 ACL rules"));
  EXPECT_THAT(Made("sonic", one, {"config.fabrics.net.tables.acl_rules=7"}).findings,
              HasSubstr("warning table-size: A switch of fabric 'net' needs up to 8 ACL rules if"));
  EXPECT_THAT(
      Made("sonic", std::string(clos) + tenants, {"config.fabrics.net={isolation: vrf, tables: {vrfs: 1}}"})
          .findings,
      HasSubstr("error table-size: A switch of fabric 'net' needs up to 2 VRFs"));
}

using SonicCorpus = testing::Corpus;

TEST_F(SonicCorpus, PortsAreThoseOfTheVendorsFiles) {
  struct Case {
    const char* sku;
    const char* model;
    const char* speed;
    int servers;
    int lanes;
  };
  for (const Case& one :
       {Case{"ACS-SN5600", "sn5600", "800G", 64, 8}, Case{"Mellanox-SN4700-C128", "sn4700", "100G", 128, 2},
        Case{"Arista-7060X6-64PE-B-P32O64", "tomahawk5", "800G", 32, 8},
        Case{"Arista-7060X6-64PE-B-P32O64", "tomahawk5", "400G", 64, 4}}) {
    const Json ports = Made("sonic", one_switch(one.model, one.speed, one.servers)).db["PORT"];
    int compared = 0;
    for (const auto& port :
         formats::read_port_config(file("sonic-port-config/") += std::string(one.sku) + ".port_config.ini")
             .ports) {
      if (std::ssize(port.lanes) != one.lanes) continue;
      std::string lanes;
      for (const int lane : port.lanes) lanes += (lanes.empty() ? "" : ",") + std::to_string(lane);
      const Json& own = ports.at(port.name);
      EXPECT_EQ(own["lanes"], lanes) << one.sku;
      EXPECT_EQ(own["alias"], port.alias) << one.sku;
      EXPECT_EQ(number(own["index"]), port.index) << one.sku;
      ++compared;
    }
    EXPECT_EQ(compared, one.servers) << one.sku;
  }
}

TEST_F(SonicCorpus, HeadroomDiffersFromTheVendorsByNoMoreThanSmallPacketsExplain) {
  for (const auto& [sku, model, cell] :
       {std::tuple("ACS-SN5600", "sn5600", 192), std::tuple("Mellanox-SN4700-C128", "sn4700", 144),
        std::tuple("Arista-7060X6-64PE-B-P32O64", "tomahawk5", 254)}) {
    const std::vector paths{file(std::string("sonic-pg-profile/") + sku + ".pg_profile_lookup.ini")};
    const formats::Observations seen = formats::observe(paths);
    int compared = 0;
    for (const auto& row : seen.all.at(0).as<formats::PgProfiles>()->rows) {
      if (row.speed != base::gbps(400) || (row.cable.metres != 5 && row.cable.metres != 300)) continue;
      const Made made("sonic", one_switch(model, "400G", 2),
                      {"fabrics.net.links.length=" + std::to_string(row.cable.metres) + "m"});
      const std::int64_t ours = number(lossless_profile(made.db)["xoff"]);
      RecordProperty(std::string(model) + "_" + std::to_string(std::lround(row.cable.metres)) + "m",
                     std::to_string(ours));
      // The vendors reckon with packets of 64 bytes, each in a cell of its own.
      EXPECT_LT(ours, row.xoff * 11 / 10);
      EXPECT_GT(ours * base::divide_up(cell, 64), row.xoff);
      ++compared;
    }
    EXPECT_EQ(compared, 2);
  }
}

}  // namespace
}  // namespace closwright::config
