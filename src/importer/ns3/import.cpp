#include "importer/ns3/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "description/description.hpp"
#include "formats/ns3_kind.hpp"
#include "importer/ns3/fabric.hpp"
#include "importer/ns3/inputs.hpp"
#include "importer/ns3/traffic.hpp"
#include "importer/writing.hpp"

namespace closwright::importer::ns3 {
namespace {

namespace fs = std::filesystem;
namespace limits = base::limits;

/// Completes `inputs` with the files that the config names and the command line does not give.
void find_named_files(Inputs& inputs, Settings& settings, Gaps& gaps) {
  if (!inputs.topology) inputs.topology = named_file(settings, "TOPOLOGY_FILE", gaps);
  if (!inputs.topology) {
    throw base::InputError({inputs.config.string()}, "TOPOLOGY_FILE is missing",
                           "Add it, or give the topology file on the command line.");
  }
  if (!inputs.flows) inputs.flows = named_file(settings, "FLOW_FILE", gaps);
}

base::Time stop_time(Settings& settings, Gaps& gaps) {
  const auto parse = [](const std::string& text) {
    const double seconds = base::parse_number(text, 0, std::numeric_limits<double>::max());
    return seconds > base::to_seconds(limits::time) ? base::never : base::parse_time(text + "s");
  };
  const base::Time stop =
      settings.read("SIMULATOR_STOP_TIME", parse).value_or(std::chrono::milliseconds{3010});
  if (stop == base::never) {
    gaps.note(settings.where("SIMULATOR_STOP_TIME").text() +
                  ": SIMULATOR_STOP_TIME is more than 30 days, so the run ends when its flows do.",
              {"SIMULATOR_STOP_TIME"});
  }
  return stop;
}

void note_rounding(const Network& network, base::Bytes mtu, Gaps& gaps) {
  constexpr base::Bytes header = 48;
  const base::Rate speed = *network.host_speeds.rbegin();
  const base::Time packet = base::wire_time(mtu + header, speed);
  const base::Time lost = packet % std::chrono::nanoseconds{1};
  const double share = static_cast<double>(lost.count()) / static_cast<double>(packet.count());
  const std::string message = fmt::format(
      "ns-3 rounds each packet's time down to a nanosecond, which takes {:.1f}% off a full one at {}. Here "
      "times are exact, and ECN marks come from other random draws.",
      100 * share, base::show(speed));
  constexpr double noticeable = 0.02;
  if (share > noticeable) {
    gaps.warn(message, {}, "Expect flows to take about that much longer here.");
  } else {
    gaps.note(message, {});
  }
}

}  // namespace

bool recognises(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? !configs_in(path).empty()
                                         : formats::recognise_ns3(path).has_value();
}

Import import_run(const std::vector<fs::path>& paths, const fs::path& out) {
  Gaps gaps;
  Inputs inputs = sort_inputs(paths, gaps);
  Settings settings(inputs.config);
  find_named_files(inputs, settings, gaps);

  const base::Bytes mtu = settings.integer("PACKET_PAYLOAD_SIZE", 1000, 64, 16384);
  const double loss = settings.number("ERROR_RATE_PER_LINK", 0, 0, limits::link_loss);
  const base::Time stop = stop_time(settings, gaps);
  Network network = map_network(formats::read_ns3_topology(*inputs.topology), loss, gaps);
  Traffic traffic;
  if (inputs.flows) traffic = map_traffic(formats::read_ns3_flows(*inputs.flows), network, stop, gaps);
  if (traffic.flows == 0) {
    gaps.warn("There is no flow, so the description has no job.", {"FLOW_FILE"},
              "Give a flow file, or add a job.");
  }
  const Control control = map_control(settings, network, mtu, gaps);
  const fs::path cables_path = side_file(out, "cables.csv");
  const fs::path flows_path = side_file(out, "flows.csv");

  std::string yaml = fmt::format("\nformat: {}\n\n", description::format_version);
  yaml +=
      "# Names end in ns-3's node ids. GPU numbers, which the flows use, count the hosts from 0 in id "
      "order.\n";
  yaml += "servers:\n" + network.servers_yaml;
  yaml += "\nfabrics:\n  net:\n    transport: roce\n";
  yaml += map_switch(settings, network, gaps);
  yaml +=
      fmt::format("    topology: {{kind: file, path: {}}}\n", yaml_string(cables_path.filename().string()));
  if (loss > 0) yaml += fmt::format("    links: {{loss: {}}}\n", loss);
  yaml +=
      "    # The hash inputs of ns-3, so that the same flows collide.\n"
      "    ecmp: {numbering: name, salt: number, order: falling-neighbour,\n"
      "           source_port: 10000, first_address: 11.0.0.1, address_step: 256}\n";
  yaml += fmt::format("    mtu: {}\n", mtu) + control.yaml;
  yaml += map_pfc(settings, network, gaps);
  yaml += map_ecn(settings, network, control.uses_ecn, gaps);
  yaml += "    recovery: go-back-n\n" + map_acks(settings, network, std::min(mtu, traffic.smallest), gaps);
  if (traffic.flows > 0) {
    yaml += fmt::format("\njobs:\n  traffic: {{flows: {}}}\n", yaml_string(flows_path.filename().string()));
  }
  yaml += fmt::format("\nsimulation: {{stop: {}}}\n", stop == base::never ? "never" : base::exact(stop));

  report_link_down(settings, gaps);
  note_rounding(network, mtu, gaps);
  settings.report_rest(gaps);
  std::ranges::stable_sort(gaps.findings, {}, &base::Finding::severity);

  Import result{
      .kind = "ns-3",
      .summary = fmt::format("{}, {}, {} and {}, with {}", base::counted(network.hosts, "host"),
                             base::counted(network.switches, "switch"), base::counted(network.cables, "link"),
                             base::counted(traffic.flows, "flow"), control.name)};
  std::vector<fs::path> sources{inputs.config, *inputs.topology};
  if (inputs.flows) sources.push_back(*inputs.flows);
  result.files.push_back({out, heading("A run of the ns-3 RDMA simulator", sources, gaps.findings) + yaml});
  result.files.push_back({cables_path, std::move(network.cables_csv)});
  if (traffic.flows > 0) result.files.push_back({flows_path, std::move(traffic.flows_csv)});
  result.findings = std::move(gaps.findings);
  refuse_overwriting(sources, result.files);
  return result;
}

}  // namespace closwright::importer::ns3
