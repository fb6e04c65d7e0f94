#include <algorithm>
#include <set>
#include <tuple>

#include "audit/lossless/measures.hpp"

// Where no description says what is right, the one that differs from all its peers is the likely mistake.
namespace closwright::audit::lossless {
namespace {

/// The values that one setting has among peers.
class Census {
 public:
  struct Holder {
    const std::string* device;
    const std::string* port;
    const std::string* file;
    int line;
  };

  void add(double value, const Holder& holder) { holders_[value].push_back(holder); }

  /// A value is odd if one device has it and two others do not, or one port and three others do not; and all
  /// the rest agree.
  template <class Show>
  void report(const std::string& name, const char* topic, const Show& show, Tally& tally) const {
    if (holders_.size() != 2) return;
    auto odd = holders_.begin();
    auto usual = std::next(odd);
    if (odd->second.size() > usual->second.size()) std::swap(odd, usual);
    const std::set<std::string_view> owners = devices_of(odd->second);
    std::set<std::string_view> others = devices_of(usual->second);
    others.erase(*owners.begin());
    const bool one_port = odd->second.size() == 1 && usual->second.size() >= 3;
    if (!one_port && (owners.size() > 1 || others.size() < 2)) return;
    const Flaw flaw{
        "odd-one-out", Severity::warning, topic,
        fmt::format("{} is {}, and {} on all its peers.", name, show(odd->first), show(usual->first)),
        "Make it like the others, or accept this finding if it is meant."};
    for (const Holder& holder : odd->second)
      tally.add(flaw, {*holder.device, *holder.port, {{*holder.file, holder.line}}});
  }

 private:
  static std::set<std::string_view> devices_of(const std::vector<Holder>& holders) {
    std::set<std::string_view> names;
    for (const Holder& holder : holders) names.insert(*holder.device);
    return names;
  }

  std::map<double, std::vector<Holder>> holders_;
};

using Peers = std::vector<std::pair<const Box*, const PortQos*>>;

template <class Get>
void compare(const Peers& peers, const std::string& name, const char* topic, Unit unit, const Get& get,
             Tally& tally) {
  Census census;
  for (const auto& [box, port] : peers) {
    if (const Setting setting = get(*port); setting.known())
      census.add(setting.value, {&box->name, &port->name, &box->file, setting.line});
  }
  census.report(name, topic, [&](double value) { return shown({value, 0}, unit); }, tally);
}

void compare(const Peers& all, Tally& tally) {
  Peers peers;
  std::ranges::copy_if(all, std::back_inserter(peers),
                       [](const auto& peer) { return peer.second->pauses(); });
  for (std::size_t number = 0; number < formats::class_count && !peers.empty(); ++number) {
    for (const Measure<ClassQos>& measure : class_measures) {
      const auto get = [&](const PortQos& port) {
        const ClassQos& own = port.classes.at(number);
        return is_impossible(own) ? Setting{} : own.*measure.member;
      };
      // Headroom follows the cable, and is checked against that.
      if (measure.member == &ClassQos::headroom) continue;
      compare(measure.member == &ClassQos::pfc ? all : peers,
              fmt::format("{} of class {}", measure.name, number), measure.topic, measure.unit, get, tally);
    }
  }
  for (const Measure<PortQos>& measure : port_measures) {
    compare(
        peers, measure.name, measure.topic, measure.unit,
        [&](const PortQos& port) { return port.*measure.member; }, tally);
  }
  for (int dscp = 0; dscp < 64; ++dscp) {
    compare(
        peers, fmt::format("The class of DSCP {}", dscp), "class", Unit::number,
        [&](const PortQos& port) { return port.class_of(dscp); }, tally);
  }
}

void compare_servers(const Site& site, Tally& tally) {
  static const std::string whole_server;
  Census trust;
  Census pfc;
  std::map<std::string, Census> numbers;
  for (const Server& server : site.servers) {
    if (server.planned != nullptr) continue;
    for (const Server::Nic& nic : server.nics) {
      const formats::NicQos& qos = *nic.qos;
      const auto at = [&](int line) {
        return Census::Holder{&server.name, &qos.interface, &nic.where.file, line};
      };
      if (!qos.trust.empty()) trust.add(qos.trust == "dscp" ? 1 : 0, at(qos.trust_line));
      if (!qos.pfc) continue;
      unsigned bits = 0;
      for (std::size_t i = 0; i < qos.pfc->size(); ++i) bits |= qos.pfc->at(i) ? 1U << i : 0;
      pfc.add(bits, at(qos.pfc_line));
    }
    for (const auto& [interface, mtu] : server.mtus)
      numbers["The MTU of " + interface].add(mtu.value,
                                             {&server.name, &interface, &mtu.where.file, mtu.where.line});
    for (const char* name : {"NCCL_IB_TC", "NCCL_IB_SL"}) {
      const Stated* stated = server.variable(name);
      if (const std::optional<Server::Number> number = server.number(name))
        numbers[name].add(number->value,
                          {&server.name, &whole_server, &stated->where.file, stated->where.line});
    }
  }
  trust.report("The NIC's trust", "class", [](double value) { return value == 0 ? "PCP" : "DSCP"; }, tally);
  const auto priorities = [](double bits) {
    return "for " + listed([&](std::size_t i) { return ((static_cast<unsigned>(bits) >> i) & 1U) != 0; });
  };
  pfc.report("The NIC's PFC", "class", priorities, tally);
  for (const auto& [name, census] : numbers)
    census.report(name, name.c_str(), [](double value) { return shown({value, 0}, Unit::number); }, tally);
}

}  // namespace

void check_peers(const Site& site, Tally& tally) {
  std::map<std::pair<std::string, double>, Peers> groups;
  for (const Box& box : site.boxes) {
    if (box.planned != nullptr) continue;
    for (const Box::Port& port : box.ports) {
      const PortQos& qos = box.of(port);
      if (!qos.dangling) groups[{box.dialect, qos.gbps.value}].emplace_back(&box, &qos);
    }
  }
  for (const auto& [key, peers] : groups) compare(peers, tally);
  compare_servers(site, tally);
}

}  // namespace closwright::audit::lossless
