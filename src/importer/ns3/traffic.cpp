#include "importer/ns3/traffic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/csv_writer.hpp"
#include "base/text.hpp"
#include "description/jobs.hpp"

namespace closwright::importer::ns3 {
namespace {

using formats::Ns3Flow;

int gpu_of(int node, const Network& network, const base::Location& where) {
  const std::int64_t nodes = std::ssize(network.gpu_of_node);
  const int gpu = node < nodes ? network.gpu_of_node[static_cast<std::size_t>(node)] : Network::not_a_host;
  if (gpu != Network::not_a_host) return gpu;
  throw base::InputError(
      where,
      node < nodes ? fmt::format("node {} is a switch, and flows run between hosts", node)
                   : fmt::format("there is no node {}: the topology's ids end at {}", node, nodes - 1),
      "Correct the id, or give the topology that these flows were made for.");
}

bool is_empty(const Ns3Flow& flow) { return flow.size == 0 || flow.src == flow.dst; }

void report_differences(const formats::Ns3Flows& flows, base::Time stop, Gaps& gaps) {
  const auto warn_of = [&](auto applies, const char* what, const char* remedy) {
    std::vector<int> lines;
    for (const Ns3Flow& flow : flows.list) {
      if (applies(flow)) lines.push_back(flow.line);
    }
    if (!lines.empty())
      gaps.warn(fmt::format("{}: {}", places(flows.file, lines), what), {flows.file}, remedy);
  };
  warn_of(is_empty, "a flow of no bytes, or from a host to itself, is left out.",
          "Remove such flows, so that the rows of both results line up.");
  warn_of([](const Ns3Flow& flow) { return flow.size > std::numeric_limits<std::uint32_t>::max(); },
          "the size does not fit the 32 bits in which the original simulator holds it. It is kept in full.",
          "Split such flows to compare with that simulator.");
  warn_of(
      [latest = base::Time{}](const Ns3Flow& flow) mutable {
        latest = std::max(latest, flow.start);
        return flow.start < latest;
      },
      "the flow starts before one above it, which ns-3 cannot run. Here each starts at its own time.",
      "Sort the flows by their start.");
  warn_of([&](const Ns3Flow& flow) { return flow.start >= stop; },
          "the flow does not start before SIMULATOR_STOP_TIME, so it never runs.",
          "Raise 'simulation.stop'.");
  warn_of(
      [](const Ns3Flow& flow) { return flow.priority == 0; },
      "in ns-3 class 0 goes first and escapes buffer limits, PFC and ECN. Here it is a class like any other.",
      "Use class 3 in both.");
  warn_of(
      [](const Ns3Flow& flow) { return flow.priority != 0 && flow.priority != description::roce_priority; },
      "the class is not 3. In ns-3 all classes share one headroom for each port, and only a pause of class 3 "
      "holds a host's ACKs. Here each class has its own headroom, and its own pause holds its ACKs.",
      "Expect differences only where PFC acts.");
}

}  // namespace

Traffic map_traffic(const formats::Ns3Flows& flows, const Network& network, base::Time stop, Gaps& gaps) {
  Traffic traffic;
  base::CsvWriter csv;
  csv.row({"src", "dst", "size", "start", "priority", "port"});
  base::Location where{flows.file};
  for (const Ns3Flow& flow : flows.list) {
    where.line = flow.line;
    const int src = gpu_of(flow.src, network, where);
    const int dst = gpu_of(flow.dst, network, where);
    if (is_empty(flow)) continue;
    csv.row({std::to_string(src), std::to_string(dst), std::to_string(flow.size), base::exact(flow.start),
             std::to_string(flow.priority), std::to_string(flow.port)});
    ++traffic.flows;
    traffic.smallest = std::min(traffic.smallest, flow.size);
  }
  traffic.flows_csv = std::move(csv).finish();
  report_differences(flows, stop, gaps);
  gaps.note_rest(flows.file, flows.rest, base::counted(std::ssize(flows.list), "flow"));
  return traffic;
}

}  // namespace closwright::importer::ns3
