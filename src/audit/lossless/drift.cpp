#include <algorithm>
#include <set>

#include "audit/lossless/measures.hpp"
#include "config/target.hpp"
#include "formats/observed/switch/config.hpp"
#include "formats/observed/terminal.hpp"

// A switch is compared with what `config` writes for it in its own dialect, so that dialect's rounding is no
// drift.
namespace closwright::audit::lossless {
namespace {

/// Sizes this near each other differ only in their units: kB, KiB or cells.
constexpr double size_tolerance = 0.05;

constexpr const char* remedy = "Load what 'closwright config' writes, or put this value in the description.";

std::optional<formats::SwitchQos> read_back(const std::string& text) {
  const std::vector<formats::Line> lines = formats::lines_of(text);
  if (lines.empty()) return std::nullopt;
  const formats::Capture capture{.lines = lines};
  for (const formats::Reader& reader : formats::readers()) {
    if (!reader.recognises(capture)) continue;
    formats::Observation observation;
    reader.read(capture, observation);
    if (const auto* config = observation.as<formats::SwitchConfig>()) return formats::qos_of(*config);
    break;
  }
  return std::nullopt;
}

template <class Owner>
bool differs(const Measure<Owner>& measure, const Owner& seen, const Owner& wanted, bool whole) {
  const Setting is = seen.*measure.member;
  const Setting should = wanted.*measure.member;
  if (!should.known()) return false;
  if (!is.known()) return whole && measure.unit != Unit::gbps;
  if (measure.more_is_fine && is.value >= should.value) return false;
  return std::abs(is.value - should.value) >
         (measure.unit == Unit::bytes ? size_tolerance * should.value : 0);
}

std::string override_for(const Measure<ClassQos>& measure, const ClassQos& own) {
  if (measure.member == &ClassQos::alpha && own.alpha.known())
    return fmt::format("pfc.alpha={:g}", own.alpha.value);
  if (measure.topic != std::string_view("ecn")) return "";
  if (own.ecn.off()) return "ecn=false";
  if (!own.kmin.known() || !own.kmax.known() || !own.percent.known()) return "";
  return fmt::format("ecn={{kmin: {:.0f}, kmax: {:.0f}, pmax: {:g}}}", own.kmin.value, own.kmax.value,
                     own.percent.value / 100);
}

void compare(const Box& box, const PortQos& seen, const PortQos& wanted, Tally& tally) {
  const bool whole = box.qos.whole && !seen.dangling;
  const auto add = [&](const std::string& name, const char* topic, Setting is, Setting should, Unit unit,
                       const std::string& setting = "") {
    tally.add(
        {"drift", Severity::warning, topic,
         fmt::format("{} is {}, and {} by the description.", name, shown(is, unit), shown(should, unit)),
         remedy, setting.empty() ? "" : override_of(box.fabric, setting)},
        box.at(seen, is));
  };
  if (seen.dangling) return;
  for (const Measure<PortQos>& measure : port_measures) {
    if (measure.topic == std::string_view("watchdog") && !seen.pauses()) continue;
    if (differs(measure, seen, wanted, whole))
      add(measure.name, measure.topic, seen.*measure.member, wanted.*measure.member, measure.unit);
  }
  for (const config::TrafficClass& planned : box.fabric->classes) {
    const Setting mapped = seen.class_of(planned.dscp);
    if (planned.use != config::TrafficClass::Use::other && mapped.known() &&
        mapped.whole() != planned.priority) {
      add(fmt::format("The class of DSCP {}", planned.dscp), "class", mapped,
          {static_cast<double>(planned.priority), 0}, Unit::number);
    }
    const ClassQos& is = seen.classes.at(planned.priority);
    const ClassQos& should = wanted.classes.at(planned.priority);
    for (std::size_t i = 0; i < class_measures.size(); ++i) {
      const Measure<ClassQos>& measure = class_measures.at(i);
      if (!differs(measure, is, should, whole)) continue;
      if (measure.topic == std::string_view("ecn") && is_impossible(is)) continue;
      add(fmt::format("{} of class {}", measure.name, planned.priority), measure.topic, is.*measure.member,
          should.*measure.member, measure.unit, override_for(measure, is));
      if (i < placing) break;
    }
  }
}

/// The switches of one fabric in one dialect. Returns those that could be compared.
std::set<const Box*> compare(const config::Intent& intent, const std::vector<const Box*>& boxes,
                             Tally& tally) {
  std::set<const Box*> done;
  const config::Fabric* fabric = boxes.front()->fabric;
  const config::Target* target = config::find_target(boxes.front()->dialect);
  if (target == nullptr || target->port_names == nullptr || !target->suits(*fabric)) return done;
  try {
    config::Output output(intent, target->name);
    target->write(intent, {&fabric, 1}, output);
    std::multimap<std::string_view, const std::string*> texts;
    for (const auto& file : output.files) texts.emplace(file.device, &file.content);
    for (const Box* box : boxes) {
      std::optional<formats::SwitchQos> wanted;
      for (auto [at, end] = texts.equal_range(box->planned->name); at != end && !wanted; ++at)
        wanted = read_back(*at->second);
      if (!wanted) continue;
      const std::vector<std::string> names = target->port_names(*fabric, *box->planned);
      for (const Box::Port& port : box->ports) {
        const std::string& name = names.at(port.planned - box->planned->ports.data());
        const auto found = std::ranges::find(wanted->ports, name, &PortQos::name);
        if (found != wanted->ports.end()) compare(*box, box->of(port), *found, tally);
      }
      done.insert(box);
    }
  } catch (const base::InputError&) {
    return done;  // The dialect cannot express this fabric, and its switches count as not checked.
  }
  return done;
}

void compare(const config::Intent& intent, const Server& server, Tally& tally) {
  const auto add = [&](const std::string& message, const std::string& interface,
                       const base::Location& where) {
    tally.add({"drift", Severity::warning, "class", message, remedy}, {server.name, interface, {where}});
  };
  for (const Server::Nic& nic : server.nics) {
    const config::Nic* planned = server.plan_of(nic.qos->interface);
    if (planned == nullptr) continue;
    const formats::NicQos& qos = *nic.qos;
    if (qos.trust == "pcp")
      add("The NIC trusts PCP, and DSCP by the description.", qos.interface, nic.at(qos.trust_line));
    for (const config::TrafficClass& own : intent.fabrics[planned->fabric].classes) {
      if (const std::optional<int> priority = qos.priority_of_dscp.at(own.dscp);
          priority && priority != own.priority) {
        add(fmt::format("The NIC puts DSCP {} in priority {}, and in {} by the description.", own.dscp,
                        *priority, own.priority),
            qos.interface, nic.at(qos.map_line));
      }
      if (qos.pfc && qos.pfc->at(own.priority) != own.lossless) {
        add(fmt::format("The NIC has PFC {} for priority {}, unlike the description.",
                        own.lossless ? "off" : "on", own.priority),
            qos.interface, nic.at(qos.pfc_line));
      }
    }
  }
  const auto used = std::ranges::find_if(
      server.planned->nics, [&](const config::Nic& nic) { return server.nccl_uses(nic.rdma_device); });
  if (used == server.planned->nics.end()) return;
  const config::Fabric& fabric = intent.fabrics[used->fabric];
  const char* name = fabric.infiniband ? "NCCL_IB_SL" : "NCCL_IB_TC";
  const std::optional<Server::Number> given = server.number(name);
  const auto is_given = [&](const config::TrafficClass& own) {
    return own.use == config::TrafficClass::Use::data &&
           (fabric.infiniband ? own.priority == given->value : own.dscp == given->value / 4);
  };
  if (!given || std::ranges::any_of(fabric.classes, is_given)) return;
  const bool has_qos = std::ranges::any_of(
      server.nics, [&](const Server::Nic& nic) { return nic.qos->interface == used->interface; });
  add(fmt::format("{} is {}, which is no class of jobs in the description.", name, given->value),
      has_qos ? used->interface : "", given->where);
}

}  // namespace

void check_drift(const Site& site, Tally& tally, Report& report) {
  if (site.intent == nullptr) return;
  Check check{.what = "switch ports against the description",
              .why = "Their configs lack them, or the dialect cannot express this fabric."};
  std::map<std::pair<std::string, std::string>, std::vector<const Box*>> groups;
  for (const Box& box : site.boxes) {
    if (box.planned != nullptr && !box.qos.ports.empty())
      groups[{box.fabric->name, box.dialect}].push_back(&box);
  }
  for (const auto& [key, boxes] : groups) {
    const std::set<const Box*> done = compare(*site.intent, boxes, tally);
    for (const Box* box : boxes) {
      for (std::size_t i = 0; i < box->planned->ports.size(); ++i)
        count(check, done.contains(box) && i < box->ports.size(), box->name);
    }
  }
  for (const Server& server : site.servers) {
    if (server.planned != nullptr) compare(*site.intent, server, tally);
  }
  add_check(report, std::move(check));
}

}  // namespace closwright::audit::lossless
