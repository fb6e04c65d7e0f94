#include "audit/cabling/cabling.hpp"

#include <algorithm>
#include <map>

#include "audit/cabling/layout.hpp"
#include "audit/cabling/pattern.hpp"
#include "audit/spelling.hpp"
#include "importer/fabric/server_names.hpp"
#include "plan/plan.hpp"

namespace closwright::audit {
namespace {

using namespace cabling;
using Sources = std::vector<Seen<formats::Wiring>>;

/// A sheet seldom says what a device is, but the names of a server's ports do.
void guess_kinds(Survey& survey) {
  for (const Cable& cable : survey.cables) {
    for (const Tip& tip : cable.tips) {
      Box& box = survey.boxes[tip.box];
      const std::string stem = spell_port(tip.port).stem;
      for (const std::string_view nic : {"mlx", "hca", "ib", "en", "nic", "rail", "rdma"}) {
        if (box.kind == Box::Kind::unknown && stem.starts_with(nic)) box.kind = Box::Kind::server;
      }
    }
  }
  for (Box& box : survey.boxes) {
    if (box.kind == Box::Kind::unknown) box.kind = Box::Kind::network_switch;
  }
}

/// Taken for switches, a rail-optimized fabric's servers would be the like of its spines.
void guess_servers_by_name(Survey& survey) {
  std::vector<std::vector<std::string>> ports(survey.boxes.size());
  for (const Cable& cable : survey.cables) {
    for (const Tip& tip : cable.tips) ports[tip.box].push_back(tip.port);
  }
  for (std::size_t i = 0; i < ports.size(); ++i) {
    Box& box = survey.boxes[i];
    if (box.kind == Box::Kind::unknown && importer::fabric::is_named_like_a_server(box.name, ports[i]))
      box.kind = Box::Kind::server;
  }
}

Survey merged(const Sources& sources, Report& report) {
  Survey survey = gather(sources, Names(nullptr, nullptr));
  survey.number_sockets(0);
  survey.merge_repeats(0, report);
  return survey;
}

cluster::Cluster as_cluster(Survey sheet, const Survey& seen) {
  std::map<std::string, Box::Kind> kinds;
  for (const Box& box : seen.boxes) kinds[name_key(without_domain(box.name))] = box.kind;
  for (Box& box : sheet.boxes) {
    if (box.kind == Box::Kind::unknown) box.kind = kinds[name_key(without_domain(box.name))];
  }
  guess_kinds(sheet);
  std::vector<std::vector<Tip*>> tips(sheet.boxes.size());
  for (Cable& cable : sheet.cables) {
    for (Tip& tip : cable.tips) tips[tip.box].push_back(&tip);
  }
  cluster::Cluster cluster;
  cluster.kinds.emplace_back();
  cluster::Fabric& fabric = cluster.fabrics.emplace_back();
  fabric.name = "the sheet";
  for (const bool switches : {false, true}) {
    for (std::size_t box = 0; box < tips.size(); ++box) {
      if ((sheet.boxes[box].kind == Box::Kind::network_switch) != switches) continue;
      const cluster::NodeId first = fabric.node_count();
      std::ranges::stable_sort(tips[box], naturally_before, &Tip::port);
      // From here on, a tip's socket holds its node.
      for (Tip* tip : tips[box]) {
        tip->socket = fabric.node_count();
        if (!switches)
          fabric.endpoints.push_back(
              {static_cast<cluster::ServerId>(cluster.servers.size()), tip->socket - first});
      }
      if (switches) {
        fabric.switches.push_back({sheet.boxes[box].name});
      } else {
        cluster.servers.push_back({sheet.boxes[box].name});
        fabric.server_nics.push_back({first, fabric.node_count()});
      }
    }
  }
  for (const Cable& cable : sheet.cables) {
    const auto label = static_cast<std::uint32_t>(fabric.port_labels.size());
    for (const Tip& tip : cable.tips) fabric.port_labels.push_back(tip.port);
    fabric.links.push_back({{cable.tips[0].socket, label},
                            {cable.tips[1].socket, label + 1},
                            cable.link->speed.value_or(base::Rate{})});
  }
  fabric.index_ports();
  return cluster;
}

void check_against(const Sources& sources, const Layout& layout, const std::vector<bool>& infiniband,
                   Report& report) {
  Survey survey = gather(sources, layout.names);
  identify(survey, layout, infiniband, report);
  place_tips(survey, layout, report);
  compare(survey, layout, infiniband, report);
  report_inactive(survey, report);
}

}  // namespace

void check_cabling(const Subject& subject, Report& report) {
  Sources all;
  Sources sheets;
  Sources seen;
  for (const formats::Observation& observation : subject.observations.all) {
    const auto* wiring = observation.as<formats::Wiring>();
    if (wiring == nullptr || wiring->source == Source::scheduler) continue;
    subject.use(observation);
    all.push_back(
        {&observation, wiring, wiring->source == Source::lldp ? subject.device_of(observation) : Device{}});
    (wiring->source == Source::intended ? sheets : seen).push_back(all.back());
  }
  if (all.empty()) return;
  if (subject.cluster != nullptr) {
    std::vector<bool> infiniband;
    infiniband.reserve(subject.description->fabrics.size());
    for (const description::Fabric& fabric : subject.description->fabrics)
      infiniband.push_back(fabric.transport == description::Transport::infiniband);
    const plan::Floor* floor =
        subject.plan != nullptr && subject.plan->floor ? &*subject.plan->floor : nullptr;
    check_against(all, Layout(*subject.cluster, subject.names(), floor), infiniband, report);
  } else if (!sheets.empty() && !seen.empty()) {
    const Names nameless(nullptr, nullptr);
    const cluster::Cluster cluster = as_cluster(merged(sheets, report), gather(seen, nameless));
    const Names names(&cluster, nullptr);
    report.summary += "There is no description, so the cable sheet is taken as the plan.\n";
    check_against(seen, Layout(cluster, names, nullptr), {false}, report);
  } else {
    Survey survey = merged(all, report);
    if (seen.empty()) guess_servers_by_name(survey);
    for (Box& box : survey.boxes) {
      if (box.kind == Box::Kind::unknown && box.listed) box.kind = Box::Kind::network_switch;
      box.swept = box.swept || seen.empty();
    }
    if (seen.empty()) guess_kinds(survey);
    check_pattern(survey, report);
    report_inactive(survey, report);
  }
}

}  // namespace closwright::audit
