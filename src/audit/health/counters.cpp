#include "formats/observed/counters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "audit/health/rules.hpp"
#include "base/text.hpp"
#include "formats/observed/host/adapters.hpp"

namespace closwright::audit::health {
namespace {

using base::Severity;

struct Sign {
  const char* code;
  Severity severity;
  const char* what;
  const char* remedy;
  std::string_view names;  ///< In lower case, without underscores and digits.
};

constexpr std::array<Sign, 5> signs{{
    {"link-errors", Severity::warning, "damaged frames or lost links",
     "If they still rise, clean or replace the cable.",
     " symbolerror symbolerrorcounter linkdowned linkdownedcounter linkerrorrecovery linkerrorrecoverycounter"
     " portrcverrors locallinkintegrityerrors rxcrcerrors rxcrcerrorsphy rxcrcerrors.nic rxsymbolerrphy"
     " rxfcserrframes linkdowneventsphy "},
    {"packet-drops", Severity::warning, "dropped packets",
     "If they still rise, check PFC, headroom and the server's load.",
     " portxmitdiscards excessivebufferoverrunerrors rxdiscardsphy txdiscardsphy rxpriodiscards "
     "rxpriobufdiscard"
     " rxoutofbuffer outofbuffer rxmissederrors rxtotalringdiscards rxstatdiscard rxdropped.nic "},
    {"retransmissions", Severity::warning, "RDMA packets that were lost or out of order",
     "If they still rise, look for drops along the path.", " packetseqerr outofsequence localacktimeouterr "},
    {"pause-storm", Severity::warning, "stalls in which the NIC kept pausing the switch",
     "Look for a stalled PCIe link or driver on the server.",
     " txpausestormwarningevents txpausestormerrorevents "},
    {"pauses", Severity::note, "pause frames", "Some are normal. If they rise fast, ECN marks too late.",
     " rxpriopause txpriopause rxpausectrlphy txpausectrlphy rxpfcframes txpfcframes rxpauseframes "
     "txpauseframes "},
}};

class Counts {
 public:
  void add(const std::string& place, const base::Location& where, std::string_view name,
           std::uint64_t value) {
    if (value == 0) return;
    std::string key = ' ' + base::lower(name) + ' ';
    std::erase_if(key, [](char c) { return c == '_' || (c >= '0' && c <= '9'); });
    for (std::size_t i = 0; i < signs.size(); ++i) {
      if (signs.at(i).names.find(key) != std::string_view::npos)
        hits_.at(i).push_back({place, where, std::string(name), value});
    }
  }

  /// One finding for each sign, with the worst port first.
  void report(Report& report) {
    for (std::size_t i = 0; i < signs.size(); ++i) {
      std::vector<Hit>& hits = hits_.at(i);
      if (hits.empty()) continue;
      std::ranges::stable_sort(hits, std::greater(), &Hit::value);
      const Sign& sign = signs.at(i);
      Finding finding({sign.code, sign.severity, "", {}, sign.remedy});
      std::set<std::string> places;
      for (const Hit& hit : hits) {
        if (!places.insert(hit.place).second) continue;
        finding.where.push_back(hit.place);
        finding.evidence.push_back(hit.where);
      }
      finding.message = fmt::format(
          "Counters of {} show {}, at some time since they were cleared. The highest is {} of {}: {}.",
          base::counted(std::ssize(places), "port"), sign.what, hits.front().name, hits.front().place,
          hits.front().value);
      report.add(std::move(finding));
    }
  }

 private:
  struct Hit {
    std::string place;
    base::Location where;
    std::string name;
    std::uint64_t value = 0;
  };

  std::array<std::vector<Hit>, signs.size()> hits_;
};

}  // namespace

void check_counters(const Subject& subject, Report& report) {
  Counts counts;
  Check check{.what = "ports' error counters"};
  for (const auto& seen : subject.all<formats::InterfaceCounters>()) {
    const std::string& interface = seen.content->interface;
    const std::string place = seen.device.name + (interface.empty() ? "" : ":" + interface);
    ++check.checked;
    for (const auto& [name, value] : seen.content->counters)
      counts.add(place, seen.observation->where, name, value);
  }
  for (const auto& seen : subject.all<formats::Adapters>()) {
    for (const formats::Adapter& adapter : seen.content->adapters) {
      for (const formats::AdapterPort& port : adapter.ports) {
        check.checked += port.counters.empty() ? 0 : 1;
        for (const auto& [name, value] : port.counters)
          counts.add(seen.device.name + ":" + adapter.name, {seen.observation->where.file, port.line}, name,
                     value);
      }
    }
  }
  for (const formats::Observation& observation : subject.observations.all) {
    const formats::Counters* counters = formats::counters_of(observation);
    if (counters == nullptr) continue;
    subject.use(observation);
    for (const formats::Counters::Port& port : counters->ports) {
      std::string device = port.device;
      if (device.empty())
        device = port.guid != 0 ? fmt::format("{:#018x}", port.guid) : fmt::format("LID {}", port.lid);
      const std::string place = fmt::format("{}:{}", device, port.number);
      ++check.checked;
      for (const formats::Counters::Counter& counter : port.counters)
        counts.add(place, {observation.where.file, port.line}, counter.name, counter.value);
    }
  }
  counts.report(report);
  add_check(report, std::move(check));
}

}  // namespace closwright::audit::health
