#include <fmt/core.h>

#include "audit/nccl/nccl.hpp"
#include "audit/nccl/schedule.hpp"
#include "base/csv_writer.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/intent.hpp"
#include "description/description.hpp"

namespace closwright::audit {
namespace {

using base::Json;
using nccl::Schedule;

constexpr double wanted_chance = 0.99;
constexpr int most_queue_pairs = 1024;

int queue_pairs_for(const Schedule& schedule) {
  int count = 1;
  while (count < most_queue_pairs && schedule.chance(count) < wanted_chance) count *= 2;
  return count;
}

struct End {
  std::string server;
  std::string port;
  std::string adapter;
  std::string address;
};

End end_of(const Subject& subject, std::uint32_t index, cluster::NodeId node) {
  const cluster::Fabric& fabric = subject.cluster->fabrics[index];
  const cluster::ServerId server = fabric.endpoints[node].server;
  End end{subject.names().server(server).name, fabric.label_of(fabric.access_port(node))};
  if (subject.intent() == nullptr) return end;
  for (const config::Nic& nic : subject.intent()->hosts[server].nics) {
    if (nic.fabric != index || nic.node != node) continue;
    end.adapter = nic.rdma_device;
    if (nic.address) end.address = base::dotted(nic.address->address);
  }
  return end;
}

void write_rounds(const Subject& subject, std::uint32_t index, const Schedule& schedule,
                  base::CsvWriter& csv) {
  const std::string queue_pairs = std::to_string(queue_pairs_for(schedule));
  int number = 0;
  const auto write = [&](const Schedule::Round& round, std::string_view purpose) {
    const std::string name = std::to_string(++number);
    for (const auto& [first, second] : round) {
      const End a = end_of(subject, index, first);
      const End b = end_of(subject, index, second);
      csv.row({subject.cluster->fabrics[index].name, name, purpose, a.server, a.port, a.adapter, a.address,
               b.server, b.port, b.adapter, b.address, queue_pairs});
    }
  };
  for (const Schedule::Round& round : schedule.rounds) write(round, "cover");
  write(schedule.confirmation, "confirm");
}

Json json_of(const Schedule& schedule) {
  std::size_t tests = 0;
  for (const Schedule::Round& round : schedule.rounds) tests += round.size();
  Json chances = Json::array();
  for (int count = 1; schedule.by_hash > 0 && count <= queue_pairs_for(schedule); count *= 2) {
    chances.push_back({{"queue_pairs", count}, {"least_percent", 100 * schedule.chance(count)}});
  }
  return {{"rounds", schedule.rounds.size()},
          {"least_rounds", schedule.least_rounds},
          {"tests", tests},
          {"links_certain", schedule.certain},
          {"links_by_hash", schedule.by_hash},
          {"links_unreached", schedule.unreached},
          {"queue_pairs", queue_pairs_for(schedule)},
          {"chances", std::move(chances)}};
}

std::string sentence(const std::string& fabric, const Schedule& schedule) {
  std::string text = fmt::format("pair-tests.csv crosses {} of {} in {} (no schedule has fewer than {})",
                                 base::counted(schedule.certain, "link"), fabric,
                                 base::counted(std::ssize(schedule.rounds), "round"), schedule.least_rounds);
  if (schedule.by_hash > 0) {
    const int count = queue_pairs_for(schedule);
    text += fmt::format("; {} more by hash, all of them with a chance of {}% or more at {} a test",
                        base::grouped(schedule.by_hash),
                        static_cast<int>(std::min(99.0, 100 * schedule.chance(count))),
                        base::counted(count, "queue pair"));
  }
  if (schedule.unreached > 0)
    text += fmt::format("; it does not reach {}", base::counted(schedule.unreached, "link"));
  return text + ".\n";
}

}  // namespace

void add_pair_tests(const Subject& subject, Report& report) {
  if (subject.cluster == nullptr) return;
  base::CsvWriter csv;
  csv.row({"fabric", "round", "purpose", "a_server", "a_port", "a_adapter", "a_address", "b_server", "b_port",
           "b_adapter", "b_address", "queue_pairs"});
  Json fabrics = Json::object();
  for (std::uint32_t index = 0; index < subject.cluster->fabrics.size(); ++index) {
    const cluster::Fabric& fabric = subject.cluster->fabrics[index];
    const Schedule schedule = nccl::schedule_of(fabric, subject.description->fabrics[index]);
    write_rounds(subject, index, schedule, csv);
    fabrics[fabric.name] = json_of(schedule);
    report.summary += sentence(fabric.name, schedule);
  }
  report.section("pair_tests", std::move(fabrics));
  report.files.push_back({"pair-tests.csv", std::move(csv).finish()});
}

}  // namespace closwright::audit
