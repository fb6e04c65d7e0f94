#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "config/cli/eos/eos.hpp"
#include "config/cli/h3c/h3c.hpp"
#include "config/cli/huawei/huawei.hpp"
#include "config/cli_leaf.hpp"
#include "plan/plan.hpp"
#include "support/case_count.hpp"

namespace closwright::config {
namespace {

using cli::Block;
using testing::Leaf;
using testing::net;

struct Dialect {
  const char* name;
  const cli::Syntax& syntax;
};

std::vector<Dialect> dialects() {
  return {{"eos", cli::eos::syntax()}, {"huawei", cli::huawei::syntax()}, {"h3c", cli::h3c::syntax()}};
}

/// Each line with those that enclose it. Ports that have no settings are as good as absent.
void flatten(const Block& parent, const cli::Syntax& syntax, const std::string& path,
             std::set<std::string>& lines) {
  for (const Block& block : parent.children) {
    if (cli::meaning_of(block.line, parent.line, syntax).role != cli::Role::permanent)
      lines.insert(path + '>' + block.line);
    flatten(block, syntax, path + '>' + block.line, lines);
  }
}

std::set<std::string> lines_of(const Block& config, const cli::Syntax& syntax) {
  std::set<std::string> lines;
  flatten(config, syntax, "", lines);
  return lines;
}

/// The rules of the filter that decides on each port, which is the one bound first.
std::map<std::string, std::vector<Block>> rules_by_port(const Block& config) {
  std::map<std::string, std::vector<Block>> rules;
  for (const Block& port : config.children) {
    for (const Block& line : port.children) {
      if (!line.line.ends_with(" in") && !line.line.ends_with(" inbound")) continue;
      const auto words = base::split(line.line, ' ');
      const std::string name(words[words.size() - 2]);
      for (const Block& acl : config.children) {
        if (acl.line == "ip access-list " + name || acl.line == "acl name " + name + " advance" ||
            acl.line == "acl advanced name " + name)
          rules.try_emplace(port.line, acl.children);
      }
    }
  }
  return rules;
}

void forget(Block& block, const std::string& start) {
  std::erase_if(block.children, [&](const Block& child) { return child.line.starts_with(start); });
  for (Block& child : block.children) forget(child, start);
}

/// A switch that takes commands, with the habits of real ones that a change has to allow for.
class Model {
 public:
  Model(const Block& from, const Block& to, const cli::Syntax& syntax)
      : config(from),
        syntax_(syntax),
        wanted_(lines_of(to, syntax)),
        old_(rules_by_port(from)),
        new_(rules_by_port(to)) {}

  void run(const std::string& script) {
    std::vector<std::pair<std::string, Block*>> modes{{"", &config}};
    for (const std::string_view raw : base::split(script, '\n')) {
      const std::string line(base::trim(raw));
      if (line.empty() || line == "commit" || line == syntax_.exit) continue;
      // A command inside a block defines nothing, so what it leaves undefined still is when the block ends.
      if (raw.front() != ' ') check_references();
      modes.resize((raw.find_first_not_of(' ') / static_cast<std::size_t>(syntax_.indent)) + 1);
      const std::string path = modes.back().first + '>' + line;
      modes.emplace_back(path, take(*modes.back().second, line, wanted_.contains(path)));
      check();
      ASSERT_FALSE(::testing::Test::HasFailure()) << "at " << path << " of\n" << script;
    }
    check_references();
  }

  Block config;

 private:
  /// `stated` tells `no switchport` as a setting from the same words as the end of one.
  Block* take(Block& mode, const std::string& line, bool stated) {
    const auto meaning = [&](const std::string& of) { return cli::meaning_of(of, mode.line, syntax_); };
    if (mode.line.starts_with("interface") &&
        (line.find("vpn-instance") != std::string::npos || line.starts_with("vrf ") || line == "no vrf"))
      forget(mode, "ip address");
    if (!stated && std::erase_if(mode.children,
                                 [&](const Block& child) { return meaning(child.line).undo == line; }) > 0) {
      const auto words = base::split(line, ' ');
      if (words.size() == 3 && (words[1] == "peer" || words[1] == "neighbor"))
        forget(mode, fmt::format("{} {} ", words[1], words[2]));
      return nullptr;
    }
    EXPECT_TRUE(stated || !line.starts_with(std::string(syntax_.negation) + ' ')) << "takes back nothing";
    const cli::Meaning fresh = meaning(line);
    for (Block& child : mode.children) {
      if (meaning(child.line).key != fresh.key) continue;
      EXPECT_TRUE(child.line == line || fresh.role != cli::Role::fixed) << "cannot overwrite " << child.line;
      child.line = line;
      return &child;
    }
    return &mode.add(line);
  }

  void check_references() const {
    EXPECT_THAT(testing::References::undefined(config, false), ::testing::IsEmpty());
  }

  void check() const {
    const auto now = rules_by_port(config);
    for (const auto& [port, rules] : old_) {
      if (!new_.contains(port)) continue;
      EXPECT_TRUE(now.contains(port) && (now.at(port) == rules || now.at(port) == new_.at(port))) << port;
    }
    std::set<std::string> addresses;
    for (const Block& port : config.children) {
      for (const Block& line : port.children)
        EXPECT_TRUE(!line.line.starts_with("ip address") || addresses.insert(line.line).second)
            << "address used twice";
    }
  }

  const cli::Syntax& syntax_;
  std::set<std::string> wanted_;
  std::map<std::string, std::vector<Block>> old_;
  std::map<std::string, std::vector<Block>> new_;
};

void shuffle(Leaf& leaf, std::mt19937& random) {
  const auto pick = [&](unsigned count) { return static_cast<std::uint32_t>(random() % count); };
  Switch& box = leaf.box();
  box.ports.clear();
  box.asn += pick(8) == 0 ? 10U : 0U;
  box.loopback += pick(8) == 0 ? 10U : 0U;
  box.reserve = pick(2) * 4096;
  leaf.fabric.overlay = pick(3) > 0;
  leaf.fabric.classes[1].lossless = pick(6) > 0;
  if (pick(3) == 0)
    leaf.fabric.classes.insert(leaf.fabric.classes.begin() + 2,
                               {4, 34, TrafficClass::Use::data, true, false, 30});
  for (int id = 2; id < 5; ++id) {
    if (pick(4) == 0) continue;
    Filter& filter = box.filters.emplace_back(Filter{fmt::format("T{}", id), id, {}});
    for (std::uint32_t left = pick(3); left > 0; --left)
      filter.rules.push_back({true, {}, {pick(3) << 24U, 8}, {}, false});
    filter.rules.emplace_back();
    if (!leaf.fabric.overlay) continue;
    Vrf vrf{fmt::format("Vrf{}", id), id, static_cast<std::uint32_t>(id), fmt::format("1:{}", id), {}, {},
            {{pick(2) << 24U, 8}}};
    if (!box.vrfs.empty() && pick(2) == 0) {
      vrf.imports = {box.vrfs.front().route_target};
      vrf.leaks = {box.vrfs.front().name};
    }
    box.vrfs.push_back(vrf);
  }
  const std::uint32_t shift = pick(2);
  for (std::uint32_t number = 1; number <= 5; ++number) {
    if (pick(5) == 0) continue;
    SwitchPort& port =
        leaf.add_port(static_cast<int>(number), 1, 0, "x", fmt::format("10.0.0.{}/31", 2 * (number + shift)));
    port.headroom += pick(2) * 5000;
    port.marking->kmin += pick(2) * 5000;
    port.macsec = pick(6) == 0;
    if (number > 3) {
      port.peer_asn = 65'001 + pick(2);
      port.peer_switch = 1;
      port.drained = pick(3) == 0;
      continue;
    }
    port.bonded = pick(4) == 0;
    if (!box.filters.empty()) port.filter = pick(static_cast<unsigned>(box.filters.size()));
    if (!box.vrfs.empty()) port.vrf = port.filter;
  }
}

/// With only a few of the 64 lines of the DSCP map, which would take most of the time.
Block tree_of(const File& file, const cli::Syntax& syntax) {
  Block config = cli::parse(file.content, syntax);
  for (const std::string start : {"qos map dscp ", "ip-dscp-inbound ", "import "}) {
    for (const char digit : std::string("012456789")) forget(config, start + digit);
  }
  return config;
}

void check_change(const File& before, const File& after, const cli::Syntax& syntax) {
  const Block from = tree_of(before, syntax);
  const Block to = tree_of(after, syntax);
  EXPECT_THAT(testing::References::undefined(to, true), ::testing::IsEmpty());
  EXPECT_EQ(cli::change(to, to, syntax), "");
  Model model(from, to, syntax);
  model.run(cli::change(from, to, syntax));
  EXPECT_THAT(lines_of(model.config, syntax), ::testing::ContainerEq(lines_of(to, syntax)));
}

TEST(CliChange, LeadsToTheNewConfigAndIsSafeAtEveryStep) {
  const std::vector<std::string> keys{"", ", pfc: {watchdog: true}",
                                      ", pfc: {xoff: 300KiB}, load_balancing: flowlet"};
  for (unsigned seed = 1; std::cmp_less_equal(seed, testing::case_count(6)); ++seed) {
    std::mt19937 random(seed);
    Leaf before(keys[random() % 3]);
    Leaf after(keys[random() % 3]);
    shuffle(before, random);
    shuffle(after, random);
    for (const Dialect& dialect : dialects()) {
      SCOPED_TRACE(fmt::format("{}, seed {}", dialect.name, seed));
      check_change(before.write(dialect.name), after.write(dialect.name), dialect.syntax);
      ASSERT_FALSE(HasFailure());
    }
  }
}

std::vector<File> files_of(const char* target, const std::string& isolation, const std::string& tenants) {
  const description::Description description = description::parse(
      "servers: {h: {names: 'h[1-8]', nic_speed: 200G}}\n"
      "fabrics: {net: {switch: {ports: 8, speed: 100G, buffer: 16MB}, bond: active-backup,\n"
      "                topology: {kind: fat-tree, dual_tor: true}}}\n"
      "services: {store: {id: 9, servers: h2}}\n"
      "config: {fabrics: {net: {isolation: " +
          isolation + "}}}\ntenants: " + tenants,
      "c.yaml", {});
  const plan::Planned planned = plan::plan_cluster(description);
  const Intent intent = make_intent(description, planned.cluster);
  Output output(intent, target);
  const Fabric* const fabric = intent.fabrics.data();
  find_target(target)->write(intent, {&fabric, 1}, output);
  return output.files;
}

TEST(CliChange, MovesAServerBetweenTenantsOfAPlannedFabric) {
  for (const Dialect& dialect : dialects()) {
    for (const char* isolation : {"acl", "vrf"}) {
      SCOPED_TRACE(fmt::format("{} with {}", dialect.name, isolation));
      const std::vector<File> before =
          files_of(dialect.name, isolation,
                   "{a: {id: 2, servers: 'h[1,3]', uses: [store]}, b: {id: 3, servers: 'h[4-6]'}}");
      const std::vector<File> after =
          files_of(dialect.name, isolation,
                   "{a: {id: 2, servers: 'h[1,3,4]', uses: [store]}, b: {id: 3, servers: 'h[5-6]'}}");
      ASSERT_EQ(before.size(), after.size());
      EXPECT_NE(before.front().content, after.front().content);
      for (std::size_t index = 0; index < before.size(); ++index)
        check_change(before[index], after[index], dialect.syntax);
    }
  }
}

std::string change_of(const char* target, Leaf& from, Leaf& to) {
  const std::optional<File> file = find_target(target)->change(from.write(target), to.write(target));
  return file ? file->content.substr(file->content.find('\n') + 1) : "the whole file";
}

TEST(CliChange, DrainsOneSessionAndBringsItBack) {
  Leaf whole;
  Leaf drained;
  drained.box().ports[2].drained = true;
  EXPECT_EQ(change_of("eos", whole, drained),
            "configure\nrouter bgp 4200000001\n   neighbor 10.128.0.1 shutdown\n   exit\nend\n");
  EXPECT_EQ(change_of("huawei", drained, whole),
            "system-view\nbgp 4200000001\n undo peer 10.128.0.1 ignore\n quit\ncommit\nreturn\n");
}

TEST(CliChange, ReplacesAFilterByWayOfACopy) {
  Leaf from;
  Leaf to;
  from.box().filters = to.box().filters = {{"T2", 2, {Rule{}}}};
  from.box().ports[0].filter = to.box().ports[0].filter = 0;
  to.box().filters[0].rules = {{true, {}, net("10.0.0.0/8"), {}, false}, {}};
  EXPECT_EQ(change_of("h3c", from, to), R"(system-view
acl advanced name T2_NEXT
 rule 1 permit ip destination 10.0.0.0 0.255.255.255
 rule 2 deny ip
 quit
interface TwoHundredGigE1/0/1:1
 packet-filter name T2_NEXT inbound
 undo packet-filter name T2 inbound
 quit
undo acl advanced name T2
acl advanced name T2
 rule 1 permit ip destination 10.0.0.0 0.255.255.255
 rule 2 deny ip
 quit
interface TwoHundredGigE1/0/1:1
 packet-filter name T2 inbound
 undo packet-filter name T2_NEXT inbound
 quit
undo acl advanced name T2_NEXT
return
)");
}

TEST(CliChange, LeavesAPortThatIsSplitAnewToTheWholeFile) {
  Leaf split;
  Leaf joined;
  joined.box().ports.clear();
  joined.add_port(1, 1, 0, "h1", "10.0.0.0/31");
  Leaf grown;
  grown.add_port(4, 2, 0, "h3", "10.0.0.4/31");
  EXPECT_EQ(change_of("huawei", split, joined), "the whole file");
  EXPECT_EQ(change_of("h3c", joined, split), "the whole file");
  EXPECT_THAT(
      change_of("huawei", split, grown),
      ::testing::StartsWith("system-view\nport split dimension interface 400GE1/0/4 split-type 2*200GE\n"));
}

}  // namespace
}  // namespace closwright::config
