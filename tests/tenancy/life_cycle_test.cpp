#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "base/json.hpp"
#include "config/intent.hpp"
#include "config/tenant_change.hpp"
#include "description/tenant_rules.hpp"
#include "support/built.hpp"
#include "support/findings.hpp"
#include "support/scratch.hpp"
#include "tenancy/output.hpp"

namespace closwright::tenancy {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

/// Eight leaves of four servers, h-1 to h-32, with two leaves to a pod.
std::string pods() { return testing::plain_fabric(32, 8, "{kind: fat-tree, tiers: 3, leaves_per_pod: 2}"); }

std::string refusal_of(const std::string& sections) {
  return testing::refusal([&] { return testing::Built(pods() + sections); });
}

/// Two names whose ids clash.
std::pair<std::string, std::string> twins() {
  std::map<int, std::string> names;
  for (int i = 0;; ++i) {
    const std::string name = "t" + std::to_string(i);
    if (const auto [first, fresh] = names.emplace(description::id_from_name(name), name); !fresh)
      return {first->second, name};
  }
}

TEST(Tenants, BadKeysAreRefusedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"tenants: {'a b': {servers: h-1}}", "c.yaml:3: tenants.a b: 'a b' cannot stand in a device's config"},
      {"tenants: {a: {servers: h-99}}", "c.yaml:3: tenants.a.servers: there is no server 'h-99'"},
      {"tenants:\n  a: {servers: h-1}\n  b: {servers: 'h-[1-2]'}",
       "c.yaml:5: server 'h-1' belongs to both 'a' and 'b'"},
      {"tenants: {a: {servers: h-1, uses: [s]}}", "there is no service 's'"},
      {"tenants: {a: {servers: h-1}}\nservices: {a: {servers: h-2}}", "a service has the same name"},
      {"tenants: {a: {servers: h-1, id: 5}, b: {servers: h-2, id: 5}}", "tenant 'a' has the same"},
      {"tenants: {a: {servers: h-1, groups: {g: h-2}}}", "'h-2' is not one of the tenant's servers"},
      {"tenants: {a: {servers: h-1, groups: {g: h-1, k: h-1}}}", "already in group 'g'"},
      {"tenants: {a: {servers: h-1, allow: [{from: g, to: k}]}}", "the tenant has no group 'g'"},
      {"tenants: {a: {servers: h-1, allow: [{from: g, to: k, ports: [tcp/9-1]}]}}", "runs backwards"},
      {"tenants: {a: {servers: h-1, allow: [{from: g, to: k, ports: [ssh]}]}}", "names no ports"},
      {"tenants: {a: {servers: h-1, floor: 0.5}}", "a floor needs a traffic class"},
      {"tenants: {a: {servers: h-1, priority: 6}}", "6 for congestion notifications"},
      {"tenants: {a: {servers: h-1, priority: 3, floor: 0.5}, b: {servers: h-2}}",
       "is the class of the floor of 'a'"},
      {"tenants: {a: {servers: h-1, priority: 1, floor: 0.6}, b: {servers: h-2, priority: 2, floor: 0.5}}",
       "tenants.b.floor: the floors add up to 110%"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(message));
}

TEST(Tenants, PortsAndPartnersAreResolved) {
  const testing::Built built(pods() + R"(services: {s: {servers: h-9}}
tenants:
  a: {servers: 'h-[2,1]', uses: [s], groups: {g: h-1, k: h-2}, allow: [{from: g, to: k, ports: [rdma, tcp/80-90]}]})");
  const Policy policy = resolve_policy(built.description, built.cluster);
  EXPECT_THAT(policy.members[0].servers, ElementsAre(0, 1));
  EXPECT_THAT(policy.members[0].partners, ElementsAre(1));
  EXPECT_THAT(policy.members[1].partners, ElementsAre(0));
  EXPECT_EQ(policy.owner[8], 1);
  EXPECT_EQ(policy.owner[2], cluster::none);
  const auto& ports = policy.members[0].spec->allow[0].ports;
  EXPECT_EQ(ports[0].protocol, description::IpProtocol::udp);
  EXPECT_EQ(ports[0].first, 4791);
  EXPECT_EQ(ports[1].last, 90);
}

struct LifeCycle : ::testing::Test {
  void start(const std::string& text) {
    fs::remove(scratch.path("c.tenants.jsonl"));
    scratch.write("c.yaml", text);
  }
  Edit ask(const Request& request, bool dry_run = false) {
    return config::change_tenant(scratch.path("c.yaml"), request, {.user = "ann", .dry_run = dry_run}).edit;
  }
  Edit add(const std::string& name, int gpus, const Words& with = {}) {
    return ask({Action::add, name, "", gpus, with});
  }
  [[nodiscard]] std::string text() const { return scratch.read("c.yaml"); }

  std::string refusal(const Request& request) {
    const std::string before = text() + scratch.read("c.tenants.jsonl");
    const std::string message = testing::refusal([&] { return ask(request); });
    EXPECT_EQ(text() + scratch.read("c.tenants.jsonl"), before);
    return message;
  }

  testing::Scratch scratch;
};

TEST_F(LifeCycle, AnEntryTakesTheStyleOfTheFileAndLeavesNoTraceWhenItGoes) {
  const std::vector<std::pair<std::string, std::string>> styles{
      {"# end\n", "tenants:\n  n: {servers: h-5, id: 7}\n# end\n"},
      {"tenants: # none yet\nseed: 2\n", "tenants: # none yet\n  n: {servers: h-5, id: 7}\nseed: 2\n"},
      {"tenants: {}\n", "tenants: {n: {servers: h-5, id: 7}}\n"},
      {"tenants: {a: {servers: 'h-[1]'}} # }\n",
       "tenants: {a: {servers: 'h-[1]'}, n: {servers: h-5, id: 7}} # }\n"},
      {"tenants: {\n  a: {servers: h-1} # one\n}\n",
       "tenants: {\n  a: {servers: h-1}, # one\n  n: {servers: h-5, id: 7}\n}\n"},
      {"tenants:\n    a: {servers: h-1} # one",
       "tenants:\n    a: {servers: h-1} # one\n    n: {servers: h-5, id: 7}"},
      {"tenants:\n    a:\n        servers: >-\n          h-1,\n          h-2\n\n# next\nseed: 2\n",
       "tenants:\n    a:\n        servers: >-\n          h-1,\n          h-2\n    n:\n        servers: h-5\n "
       "       id: "
       "7\n\n# next\nseed: 2\n"}};
  for (const auto& [before, after] : styles) {
    start(pods() + before);
    const Edit edit = ask({Action::add, "n", "h-5", 0, {"id=7"}});
    EXPECT_EQ(text(), pods() + after);
    ask(edit.undo);
    EXPECT_EQ(text(), pods() + before);
  }
}

TEST_F(LifeCycle, EncodingLineEndsPermissionsAndLinksStay) {
  const auto as_utf16 = [](const std::string& latin) {
    std::string bytes = "\xff\xfe";
    for (const char c : latin) bytes += c == '\n' ? std::string("\r\0\n\0", 4) : std::string{c, '\0'};
    return bytes;
  };
  const std::string before = "# Z\xfcrich\n" + pods();
  const std::string after = before + "tenants:\n  n: {servers: h-5, id: 7}\n";
  scratch.write("real.yaml", "");
  fs::create_symlink("real.yaml", scratch.path("c.yaml"));
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(scratch.path("real.yaml"), mode);
  for (const auto& [from, to] : {std::pair{before, after}, {as_utf16(before), as_utf16(after)}}) {
    start(from);
    ask({Action::add, "n", "h-5", 0, {"id=7"}});
    EXPECT_EQ(scratch.read("real.yaml"), to);
  }
  EXPECT_EQ(fs::status(scratch.path("real.yaml")).permissions(), mode);
  EXPECT_EQ(fs::status(scratch.path("real.tenants.jsonl")).permissions(), mode);
}

TEST_F(LifeCycle, AnAnchorIsRefusedOnlyWhereItIsInTheWay) {
  start(pods() +
        "services: {s: {servers: h-9}}\ntenants:\n  a: {servers: h-1, uses: &u [s]}\n  b: {servers: h-2, "
        "uses: *u}\n");
  EXPECT_THAT(refusal({Action::remove, "a"}), AllOf(HasSubstr("c.yaml:5: tenants.a:"), HasSubstr("anchors")));
  EXPECT_THAT(refusal({Action::grow, "a", "h-3", 0, {"uses=[]"}}), HasSubstr("anchors"));
  ask({Action::grow, "b", "h-3"});
  EXPECT_THAT(text(), HasSubstr("b: {servers: \"h-[2-3]\", uses: *u}"));
}

TEST_F(LifeCycle, BadRequestsAndDryRunsChangeNothing) {
  start(pods() +
        "tenants: {a: {servers: 'h-[1-2]'}}\njobs: {j: {tenant: a, pattern: {kind: incast, size: 1MB}}}\n");
  EXPECT_THAT(refusal({Action::add, "a", "h-3"}), HasSubstr("already there"));
  EXPECT_THAT(refusal({Action::add, "b", "h-2"}), HasSubstr("'h-2' belongs to 'a'"));
  EXPECT_THAT(refusal({Action::add, "b", "", 31}), HasSubstr("31 GPUs asked for, and 30 free"));
  EXPECT_THAT(refusal({Action::add, "b", "h-3", 1}), HasSubstr("either --servers or --gpus"));
  EXPECT_THAT(refusal({Action::add, "b", "h-3", 0, {"uses=[s]"}}), HasSubstr("no service 's'"));
  EXPECT_THAT(refusal({Action::shrink, "a", "h-3"}), HasSubstr("not one of its servers"));
  EXPECT_THAT(refusal({Action::shrink, "a", "", 2}), HasSubstr("no server left"));
  EXPECT_THAT(refusal({Action::remove, "a"}), HasSubstr("job 'j'"));
  const std::string before = text();
  EXPECT_EQ(ask({Action::add, "b", "", 2}, true).servers, "h-[3-4]");
  EXPECT_EQ(text(), before);
  EXPECT_FALSE(fs::exists(scratch.path("c.tenants.jsonl")));
}

TEST_F(LifeCycle, TheConfigsChangeOnTheLeavesOfTheTenantAlone) {
  start(pods() +
        "tenants: {a: {servers: 'h-[1-3]'}, b: {servers: h-9}}\n"
        "jobs: {j: {tenant: a, gpus: 3, pattern: {kind: incast, size: 1MB}}}\n");
  const config::TenantChange change = config::change_tenant(
      scratch.path("c.yaml"), {Action::shrink, "a", "h-3"}, {.out = scratch.path("out")});
  std::set<std::string> switches;
  for (const config::Difference& difference : change.configs.value().differences) {
    if (!difference.device.empty() && !difference.device.starts_with("h-"))
      switches.insert(difference.device);
  }
  EXPECT_THAT(switches, ElementsAre("leaf-1"));
  EXPECT_THAT(scratch.read("out/change/steps.txt"), HasSubstr("The way back"));
  EXPECT_THAT(testing::text_of(change.edit.findings), HasSubstr("tenant-jobs"));
}

TEST_F(LifeCycle, GpusGoOnFewLeavesAndPods) {
  start(pods());
  EXPECT_EQ(add("a", 3).servers, "h-[1-3]");
  EXPECT_EQ(add("b", 6).servers, "h-[9-14]");  // What is left of the first pod is one too few.
  EXPECT_EQ(add("c", 4).servers, "h-[5-8]");
  EXPECT_EQ(add("d", 1).servers, "h-4");  // The tightest gap.
  EXPECT_EQ(ask({Action::grow, "b", "", 3}).servers, "h-[15-17]");
  EXPECT_EQ(ask({Action::shrink, "b", "", 1}).servers, "h-17");
  const Edit large = add("e", 12);
  EXPECT_EQ(large.usage.leaves, 3);
  EXPECT_EQ(large.usage.pods, 2);

  const testing::Built built(text());
  base::Findings findings;
  const base::Json list = listing(built.description, built.cluster, findings);
  EXPECT_EQ(list["free"]["servers"], "h-[29-32]");
  EXPECT_EQ(list["free"]["gpus_in_one_pod"], 4);
  EXPECT_EQ(list["tenants"]["b"]["leaves"], 2);
}

TEST_F(LifeCycle, NvLinkDomainsStayWhole) {
  start(
      "servers: {h: {count: 8, gpus: 4, nic_speed: 100G, nvlink: {speed: 900GB/s, servers: 2}}}\n"
      "fabrics: {net: {switch: sn5600}}\ntenants: {a: {servers: h-1}}\n");
  const Edit edit = add("b", 9);
  EXPECT_EQ(edit.servers, "h-[3-6]");
  EXPECT_THAT(testing::text_of(edit.findings), HasSubstr("16 GPUs, not 9"));
  EXPECT_THAT(testing::text_of(ask({Action::add, "c", "h-2"}).findings),
              HasSubstr("a and c share 1 NVLink domain"));
}

TEST_F(LifeCycle, UndoBringsBackEveryKey) {
  const std::string keys =
      "groups: {g: \"h-[1-2]\", k: h-3}, allow: [{from: g, to: k, ports: [tcp/22]}], cap: 50G";
  const std::string before = pods() + "tenants:\n  a: {servers: \"h-[1-3]\", id: 9, " + keys + "}\n";
  start(before);
  const Edit shrunk = ask({Action::shrink, "a", "h-2", 0, {"floor=0.2"}});
  EXPECT_THAT(text(), AllOf(HasSubstr("{g: h-1, k: h-3}"), HasSubstr("floor: 0.2, priority: 4}")));
  ask(shrunk.undo);
  EXPECT_EQ(text(), before);
  ask(ask({Action::remove, "a"}).undo);
  EXPECT_EQ(text(), before);
  const std::string log = scratch.read("c.tenants.jsonl");
  const base::Json first = base::Json::parse(log.substr(0, log.find('\n')));
  EXPECT_EQ(first["user"], "ann");
  EXPECT_EQ(first["undo"],
            "closwright tenant grow c.yaml a --servers h-2 --with 'groups={g: \"h-[1-2]\", k: h-3}' "
            "--with floor= --with priority=");
}

TEST_F(LifeCycle, FloorsGetTheFourFreeClasses) {
  start(pods());
  for (const char* priority : {"4", "5", "2", "1"})
    EXPECT_EQ(add(std::string("t") + priority, 1, {"floor=0.2"}).with.back(),
              std::string("priority=") + priority);
  EXPECT_THAT(refusal({Action::add, "x", "", 1, {"floor=0.1"}}), HasSubstr("no traffic class is left"));
}

TEST_F(LifeCycle, AFreedIdRests) {
  start(pods());
  const int id = add("a", 1).id;
  EXPECT_EQ(id, description::id_from_name("a"));
  EXPECT_THAT(testing::text_of(ask({Action::remove, "a"}).findings), HasSubstr("tenant-last"));
  EXPECT_EQ(add("a", 1).id, description::next_id(id));
}

/// A tenant's key, and the VNI, filter and address of each of its NICs.
Words identity_of(const std::string& name, const std::string& text) {
  const testing::Built built(text);
  const config::Intent intent = config::make_intent(built.description, built.cluster);
  Words words;
  for (const config::Host& host : intent.hosts) {
    if (host.member == cluster::none || intent.policy.members[host.member].spec->name != name) continue;
    const config::Nic& nic = host.nics.front();
    const config::Switch& leaf = intent.fabrics.front().switches[nic.leaf];
    const std::uint32_t vrf = leaf.ports[nic.leaf_port].vrf;
    words.insert(words.end(), {std::to_string(intent.policy.members[host.member].spec->id),
                               base::dotted(nic.address.value()), std::to_string(nic.priority),
                               vrf == cluster::none ? leaf.filters.at(leaf.ports[nic.leaf_port].filter).name
                                                    : std::to_string(leaf.vrfs[vrf].vni)});
  }
  return words;
}

TEST_F(LifeCycle, KeysVnisAndAddressesStayWhileOthersComeAndGo) {
  const auto [first, second] = twins();
  for (const std::string isolation : {"acl", "vrf"}) {
    start(pods() + fmt::format("config: {{fabrics: {{net: {{isolation: {}}}}}}}\ntenants:\n"
                               "  {}: {{servers: h-1}}\n  {}: {{servers: 'h-[2,7]'}}\n",
                               isolation, first, second));
    EXPECT_THAT(testing::text_of(testing::Built(text()).findings), HasSubstr("tenant-id"));
    const Words before = identity_of(second, text());
    ASSERT_EQ(before.size(), 8);
    add("x", 5, {"floor=0.3"});
    EXPECT_EQ(identity_of(second, text()), before);
    EXPECT_THAT(ask({Action::remove, first}).pinned, ElementsAre(second));
    EXPECT_EQ(identity_of(second, text()), before);
    ask({Action::shrink, "x", "", 2});
    EXPECT_EQ(identity_of(second, text()), before);
  }
}

TEST_F(LifeCycle, TwentyAtOnceLoseNothingAndShareNoServer) {
  constexpr int count = 20;
  start(pods());
  std::vector<Edit> edits(count);
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int i = 0; i < count; ++i)
      threads.emplace_back([&, i] { edits[i] = add("t" + std::to_string(i), 1); });
  }
  std::set<std::string> servers;
  for (const Edit& edit : edits) servers.insert(edit.servers);
  EXPECT_EQ(servers.size(), count);
  EXPECT_EQ(testing::Built(text()).description.tenancy->all.size(), count);
  EXPECT_EQ(std::ranges::count(scratch.read("c.tenants.jsonl"), '\n'), count);
}

}  // namespace
}  // namespace closwright::tenancy
