#include <algorithm>
#include <set>

#include "tenancy/verify/dialects/reading.hpp"

namespace closwright::tenancy::verify {
namespace {

/// One rule of a chain.
struct Line {
  Source at;
  Boxes boxes{Box{}};
  std::vector<std::string> ports;  ///< The interfaces that it is for; all if there are none.
  bool other_ports = false;        ///< It is for all but those.
  bool outward = false;
  std::string verdict;
  std::string chain;

  [[nodiscard]] bool is_for(std::string_view port) const {
    return ports.empty() || other_ports != std::ranges::any_of(ports, [&](std::string_view name) {
                              return name.ends_with('*') ? port.starts_with(name.substr(0, name.size() - 1))
                                                         : port == name;
                            });
  }
};

struct Chain {
  Source at;
  std::string hook;
  bool accepts = true;
  std::vector<Line> lines;
};

class Table {
 public:
  Table(const Statement& table, const Reading& reading) : table_(table), reading_(reading) {}

  void read() {
    reading_.each(table_, [&](const Statement& item) {
      if (item.is_any({"set", "comment"})) return;
      require(item.is("chain *"));
      Chain& chain = chains_[item.words[1]];
      chain.at = reading_.at(item);
      if (const Statement* type = item.find("type")) chain.hook = type->after("hook");
      // These see only the switch's own packets.
      if (chain.hook == "input" || chain.hook == "output") return;
      reading_.each(item, [&](const Statement& rule) { read_rule(rule, chain); });
    });
    reading_.each(table_, [&](const Statement& item) {
      if (item.is("chain *")) bind(item);
    });
  }

 private:
  /// One value, a list in braces, or a named set.
  std::vector<std::string> values(Words& words) const {
    if (words.peek().starts_with('@')) {
      const Statement* set = table_.find("set " + words.next().substr(1));
      require(set != nullptr);
      const Statement* elements = set->find("elements = {");
      if (elements == nullptr) return {};
      Words listed(*elements, 2);
      return values(listed);
    }
    if (!words.take("{")) return {words.next()};
    std::vector<std::string> all;
    while (!words.take("}")) {
      if (!words.take(",")) all.push_back(words.next());
    }
    return all;
  }

  static std::uint32_t flags(Words& words) {
    const bool enclosed = words.take("(");
    std::uint32_t set = flag_of(words.next());
    while (words.take_any({"|", ","})) set |= flag_of(words.next());
    require(!enclosed || words.take(")"));
    return set;
  }

  /// "tcp flags ack", "tcp flags & (ack | rst) != 0" and "tcp flags syn / syn,ack".
  static Boxes read_flags(Words& words) {
    const Box segment{.protocol = {tcp, tcp}};
    Box exact = segment;
    bool negated = true;
    const bool masked = words.take("&");
    exact.flags.mask = flags(words);
    if (masked) {
      negated = words.take("!=");
      words.take("==");
      exact.flags.value = flags(words);
    } else if (words.take("/")) {
      negated = false;
      exact.flags = {exact.flags.mask, flags(words)};
    }
    require((exact.flags.value & ~exact.flags.mask) == 0);
    return negated ? without({segment}, {exact}) : Boxes{exact};
  }

  Boxes read_match(Words& words) const {
    if (words.take("tcp flags")) return read_flags(words);
    if (words.take("meta nfproto ipv4")) return {Box{}};
    require(words.sees({"ip saddr", "ip daddr", "ip protocol", "meta l4proto", "tcp sport", "tcp dport",
                        "udp sport", "udp dport"}));
    const std::string& header = words.next();
    const std::string& field = words.next();
    const Box whole{.protocol = protocol_of(field.ends_with("port") ? header : "ip")};
    const bool negated = words.take("!=");
    Boxes boxes;
    for (const std::string& value : values(words)) {
      Box& box = boxes.emplace_back(whole);
      if (field.ends_with("addr")) {
        one_of(field == "saddr", box.source, box.destination) = Pattern::of(prefix_of(value));
      } else if (field.ends_with("port")) {
        one_of(field == "sport", box.source_port, box.destination_port) = ports_of(value);
      } else {
        require(value != "ip");
        box.protocol = protocol_of(value);
      }
    }
    return negated ? without({whole}, boxes) : boxes;
  }

  void read_rule(const Statement& rule, Chain& chain) const {
    if (rule.is_any({"type filter", "comment"})) return;
    if (rule.is("policy *")) {
      chain.accepts = rule.word(1) == "accept";
      return;
    }
    Line line{reading_.at(rule)};
    for (Words words(rule, 0); !words.done();) {
      if (words.sees({"ip6", "icmpv6", "meta nfproto ipv6"})) return;
      if (words.take_any({"counter packets * bytes *", "counter", "comment *", "log prefix *", "log"}))
        continue;
      if (words.sees({"iifname", "iif", "oifname", "oif"})) {
        require(line.ports.empty());
        line.outward = words.next().starts_with('o');
        line.other_ports = words.take("!=");
        line.ports = values(words);
        require(!line.ports.empty());
      } else if (words.sees({"accept", "drop", "reject", "return", "jump", "goto"})) {
        line.verdict = words.next();
        if (line.verdict == "jump" || line.verdict == "goto") line.chain = words.next();
        if (line.verdict == "reject") break;
      } else {
        line.boxes = common(line.boxes, read_match(words));
      }
    }
    require(line.verdict != "return" || line.boxes == Boxes{Box{}});
    require(line.verdict != "goto" || !chain.hook.empty());
    if (!line.verdict.empty()) chain.lines.push_back(std::move(line));
  }

  /// Lays out what a chain, and those that it calls, do with packets of `scope` on one port.
  void flatten(const Chain& chain, const Boxes& scope, std::string_view port, int depth, Filter& filter) {
    require(depth < 16);
    for (const Line& line : chain.lines) {
      if (!line.ports.empty()) directions_.insert(line.outward);
      if (!line.is_for(port)) continue;
      if (line.verdict == "return") return;
      const Boxes boxes = common(scope, line.boxes);
      if (!line.chain.empty()) {
        const auto called = chains_.find(line.chain);
        require(called != chains_.end() && called->second.hook.empty());
        if (depth == 0) filter.name = line.chain;
        flatten(called->second, boxes, port, depth + 1, filter);
        if (line.verdict == "jump") continue;
      }
      const bool permit = line.verdict == "goto" ? chain.accepts : line.verdict == "accept";
      for (const Box& box : boxes) filter.rules.push_back({std::ssize(filter.rules), box, permit, line.at});
    }
  }

  void bind(const Statement& item) {
    const Chain& chain = chains_[item.words[1]];
    if (chain.hook.empty() || chain.hook == "input" || chain.hook == "output") return;
    require(chain.hook == "prerouting" || chain.hook == "forward" || chain.hook == "postrouting");
    Device& device = reading_.device;
    directions_.clear();
    std::vector<std::pair<Interface*, Filter>> made;
    for (auto& [name, port] : device.interfaces) {
      // Later hooks see the VRF's device in place of the port.
      require(port.management || port.vrf.name == main_vrf || (chain.hook == "prerouting" && chain.accepts));
      Filter filter{item.words[1], chain.at, {}, chain.accepts};
      flatten(chain, {Box{}}, name, 0, filter);
      if (!filter.rules.empty() || !filter.permits_rest) made.emplace_back(&port, std::move(filter));
    }
    const bool outward = directions_.contains(true);
    require(directions_.size() < 2 && !(outward && chain.hook == "prerouting"));
    std::map<std::vector<Source>, std::string> alike;
    for (auto& [port, filter] : made) {
      std::vector<Source> lines(filter.rules.size());
      std::ranges::transform(filter.rules, lines.begin(), &Rule::at);
      std::string& key = alike[lines];
      const auto same = [](const Rule& a, const Rule& b) { return a.box == b.box; };
      if (key.empty() || !std::ranges::equal(device.filters[key].rules, filter.rules, same)) {
        key = "nftables " + std::to_string(device.filters.size());
        device.filters[key] = std::move(filter);
      }
      (outward ? port->out : port->in).push_back({key, chain.at});
    }
  }

  const Statement& table_;
  const Reading& reading_;
  Named<Chain> chains_;
  std::set<bool> directions_;
};

}  // namespace

void read_nftables(const Statement& root, const Reading& reading) {
  bool has_rules = false;
  reading.each(root, [&](const Statement& statement) {
    if (statement.is_any({"flush ruleset", "delete table", "flush table"})) {
      require(!has_rules);
    } else if (!statement.is_any({"table ip6", "table arp"})) {
      require(statement.is_any({"table inet", "table ip"}));
      has_rules = has_rules || !statement.children.empty();
      Table(statement, reading).read();
    }
  });
}

}  // namespace closwright::tenancy::verify
