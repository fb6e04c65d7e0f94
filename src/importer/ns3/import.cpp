#include "importer/ns3/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "description/description.hpp"
#include "formats/ns3_kind.hpp"
#include "importer/ns3/control.hpp"
#include "importer/ns3/inputs.hpp"
#include "importer/ns3/lossless.hpp"
#include "importer/ns3/traffic.hpp"
#include "importer/writing.hpp"

namespace closwright::importer::ns3 {
namespace {

namespace fs = std::filesystem;
namespace limits = base::limits;

constexpr std::int64_t largest_count = std::numeric_limits<std::uint32_t>::max();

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

std::string map_acks(Settings& settings, const Network& network, base::Bytes first_packet, Gaps& gaps) {
  const std::int64_t interval = settings.integer("L2_ACK_INTERVAL", 0, 0, largest_count);
  if (interval == 0 || interval > first_packet) {
    gaps.warn(
        fmt::format("{}: with L2_ACK_INTERVAL {}, {}. Here every packet is acknowledged.",
                    settings.where("L2_ACK_INTERVAL").text(), interval,
                    interval == 0
                        ? "no flow of ns-3 ever ends"
                        : "ns-3 acknowledges a flow's first bytes only at ends of L2_CHUNK_SIZE blocks"),
        {"L2_ACK_INTERVAL", "L2_CHUNK_SIZE"}, "Set it to 1 in ns-3 to compare.");
    settings.find("L2_CHUNK_SIZE");
  }
  if (settings.flag("L2_BACK_TO_ZERO", false)) {
    gaps.warn(settings.where("L2_BACK_TO_ZERO").text() +
                  ": L2_BACK_TO_ZERO is not modelled. ns-3 then acknowledges and resends whole blocks of "
                  "L2_CHUNK_SIZE; here a sender goes back to the gap.",
              {"L2_BACK_TO_ZERO", "L2_CHUNK_SIZE"}, "Set it to 0 in ns-3 to compare.");
    settings.find("L2_CHUNK_SIZE");
  }
  if (network.lossy) {
    gaps.warn(
        "Links lose packets, and not the same ones as in ns-3. As there, no timer resends them, so a flow "
        "that "
        "loses its last packet never ends.",
        {"ERROR_RATE_PER_LINK"}, "Set 'acks.timeout' for flows that always end.");
  }
  return fmt::format("    acks: {{every: 1, nak_interval: 500us, timeout: never, ignore_pause: {}}}\n",
                     settings.flag("ACK_HIGH_PRIO", false));
}

void report_link_down(Settings& settings, Gaps& gaps) {
  const formats::Ns3Setting* setting = settings.find("LINK_DOWN");
  if (setting == nullptr) return;
  const auto value = [&](std::size_t index) {
    return settings.parse(*setting, index,
                          [](const auto& text) { return base::parse_integer(text, 0, largest_count); });
  };
  if (value(0) == 0) return;
  gaps.warn(
      fmt::format("{}: LINK_DOWN is not modelled. The link between nodes {} and {} stays up after {}.",
                  settings.where("LINK_DOWN").text(), value(1), value(2),
                  base::exact(base::Time{std::chrono::seconds{2} + std::chrono::microseconds{value(0)}})),
      {"LINK_DOWN"}, "Delete that cable from the list to see the fabric without it.");
}

std::string map_switch(Settings& settings, const Network& network, Gaps& gaps) {
  constexpr std::int64_t wraps_at = 4096;
  const std::int64_t mebibytes = settings.integer("BUFFER_SIZE", 16, 1, 1 << 20);
  if (mebibytes >= wraps_at) {
    gaps.warn(settings.where("BUFFER_SIZE").text() +
                  ": this BUFFER_SIZE overflows 32 bits in ns-3. It is kept in full.",
              {"BUFFER_SIZE"}, "Stay below 4096 to compare.");
  }
  const std::set<base::Rate>& speeds =
      network.switch_speeds.empty() ? network.host_speeds : network.switch_speeds;
  return fmt::format("    switch: {{ports: {}, speed: {}, buffer: {}MiB, latency: 0ns}}\n",
                     network.switch_ports, base::exact(*speeds.rbegin()), mebibytes);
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

std::string heading(const Inputs& inputs, const base::Findings& findings) {
  std::vector<std::string> sources{inputs.config.string(), inputs.topology->string()};
  if (inputs.flows) sources.push_back(inputs.flows->string());
  std::string text =
      yaml_comment("A run of the ns-3 RDMA simulator, imported from " + base::join(sources) + ".");
  text += "#\n# Not carried over:\n";
  for (const base::Finding& finding : findings) {
    text += yaml_comment(fmt::format("{}: {}", name_of(finding.severity), finding.message), true);
  }
  return text;
}

void refuse_overwriting(const Inputs& inputs, const std::vector<base::OutputFile>& files) {
  for (const base::OutputFile& file : files) {
    for (const fs::path& input : {inputs.config, *inputs.topology, inputs.flows.value_or("")}) {
      if (std::error_code ignored; !fs::equivalent(input, file.path, ignored)) continue;
      throw base::InputError({file.path.string()}, "this is one of the files that are being imported",
                             "Choose another name with --out.");
    }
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
  result.files.push_back({out, heading(inputs, gaps.findings) + yaml});
  result.files.push_back({cables_path, std::move(network.cables_csv)});
  if (traffic.flows > 0) result.files.push_back({flows_path, std::move(traffic.flows_csv)});
  result.findings = std::move(gaps.findings);
  refuse_overwriting(inputs, result.files);
  return result;
}

}  // namespace closwright::importer::ns3
