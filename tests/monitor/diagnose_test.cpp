#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <map>

#include "monitor/diagnose/job.hpp"
#include "monitor/diagnose/slurm.hpp"
#include "monitor/diagnose/times.hpp"
#include "monitor/memory.hpp"
#include "monitor/probes/paths.hpp"
#include "support/built.hpp"

namespace closwright::monitor {
namespace {

using cluster::PortId;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;
using enum Metric;

constexpr Millis minute_ms = 60'000;
constexpr Millis trouble = 6 * minute_ms;
constexpr double full = 12.5e9;  // Bytes a second at 100G.

std::string leaf_spine() {
  return testing::plain_fabric(32, 8, "{kind: fat-tree, tiers: 2}") +
         "jobs: {one: {flows: [{src: 0, dst: 4, size: 1GB}]}}\n";
}

/// Ten minutes of reports, with every port at 40% and one job on all servers. What `set` gives holds from
/// minute 6 on. Counters are given per second.
struct Site {
  explicit Site(const std::string& yaml = leaf_spine()) : built(yaml) {
    for (const cluster::Server& server : built.cluster.servers) jobs[0].servers.push_back(server.name);
  }

  [[nodiscard]] PortId nic(cluster::NodeId index) const { return built.fabric().access_port(index); }
  [[nodiscard]] PortId back(PortId port) const { return built.fabric().ports()[port].reverse; }
  [[nodiscard]] Place place(PortId port) const { return network.place_of({0, port}); }

  /// Of the leaf of this NIC.
  [[nodiscard]] std::vector<PortId> uplinks(cluster::NodeId index) const {
    std::vector<PortId> ports;
    const cluster::IdRange ids = built.fabric().port_ids(built.fabric().ports()[nic(index)].peer);
    for (PortId id = ids.first; id < ids.end; ++id) {
      if (built.fabric().is_switch(built.fabric().ports()[id].peer)) ports.push_back(id);
    }
    return ports;
  }

  void set(PortId port, Metric metric, double value) { changes[place(port)][metric] = value; }
  void load(PortId port, double share) {
    set(port, tx_bytes, share * full);
    set(back(port), rx_bytes, share * full);
  }
  void hold(PortId port, double share, double sent) {
    set(port, paused_us, share * 1e6);
    set(back(port), pausing_us, share * 1e6);
    load(port, sent);
  }
  void slow_all(double share) {
    for (PortId port = 0; port < built.fabric().ports().size(); ++port) load(port, share);
  }

  void report(Batch& batch, const Place& where, std::map<Metric, double> values, Span span) {
    if (span.from >= trouble) {
      for (const auto& [metric, value] : changes[where]) values[metric] = value;
    }
    Reading& reading = batch.readings.emplace_back(Reading{where, span});
    for (const auto& [metric, value] : values) {
      if (keeps(where, metric, span.from))
        reading.values.emplace_back(metric, info(metric).merge == Merge::sum ? value * 20 : value);
    }
  }

  const Memory& history() {
    for (Millis from = 0; from < usual_span; from += 20'000) {
      Batch batch{.source = "test",
                  .sequence = from,
                  .probes = from == 0 ? probes : std::vector<Probe>(),
                  .jobs = jobs};
      for (PortId port = 0; port < built.fabric().ports().size(); ++port) {
        if (!switches && built.fabric().is_switch(built.fabric().ports()[port].node)) continue;
        report(batch, place(port),
               {{tx_bytes, 0.4 * full},
                {rx_bytes, 0.4 * full},
                {paused_us, 1000},
                {pausing_us, 1000},
                {ecn_marks, 500},
                {cnps_received, 100},
                {sequence_errors, 0},
                {rx_discards, 0},
                {rx_errors, 0},
                {fec_corrected, 100},
                {up, 1},
                {speed_gbps, 100},
                {rx_power_dbm, 0},
                {tx_peak_gbps, 98}},
               {from, from + 20'000});
      }
      for (cluster::GpuId gpu = 0; gpu < built.cluster.gpu_count(); ++gpu)
        report(batch, network.place_of_gpu(gpu), {{gpu_busy, 0.9}, {gpu_clock_mhz, 1980}},
               {from, from + 20'000});
      memory.add(batch);
    }
    return memory;
  }

  Diagnosis run() { return diagnose(network, history(), {0, usual_span}, {make_costs(network)}); }

  /// The one alert, which must have this code.
  Alert only(const std::string& code) {
    const Diagnosis found = run();
    EXPECT_THAT(found.alerts, ElementsAre(Field(&Alert::code, code))) << summary(found);
    return found.alerts.empty() ? Alert() : found.alerts.front();
  }

  testing::Built built;
  Network network{built.description, built.cluster};
  Memory memory;
  std::map<Place, std::map<Metric, double>> changes;
  std::vector<JobRun> jobs{{"7", "train"}};
  std::vector<Probe> probes;
  bool switches = true;
  std::function<bool(const Place&, Metric, Millis)> keeps = [](const Place&, Metric, Millis) { return true; };
};

TEST(Diagnose, FullLinksWithMarksAndSomePausesAreNoFault) {
  Site site;
  for (PortId port = 0; port < site.built.fabric().ports().size(); ++port) {
    site.hold(port, 0.02, 0.95);
    site.set(port, ecn_marks, 2e5);
  }
  EXPECT_THAT(site.run().alerts, IsEmpty());
}

TEST(Diagnose, MissingReportsAndAJobsEndAreNoFault) {
  Site gaps;
  gaps.keeps = [&](const Place& place, Metric, Millis from) {
    return from < trouble || place.device.back() > '3';
  };
  const Diagnosis found = gaps.run();
  EXPECT_THAT(found.alerts, IsEmpty());
  EXPECT_THAT(found.unseen, Contains(Field(&base::Finding::code, "fell-silent")));

  Site ended;
  ended.jobs[0].until = trouble;
  ended.slow_all(0);
  EXPECT_THAT(ended.run().alerts, IsEmpty());
}

void storm_from_nic_0(Site& site) {
  site.slow_all(0);
  site.hold(site.back(site.nic(0)), 1, 0);
  for (const PortId port : site.uplinks(0)) site.hold(site.back(port), 1, 0);
  for (const PortId port : site.uplinks(4)) site.hold(port, 1, 0);
  site.hold(site.nic(4), 1, 0);
  site.set(site.nic(4), sequence_errors, 50);
  site.set(site.uplinks(4)[0], rx_discards, 1000);
}

TEST(Diagnose, AStormWithAllItsVictimsIsOneAlertAtItsOrigin) {
  Site site;
  storm_from_nic_0(site);
  const Alert alert = site.only("pfc-storm");
  EXPECT_THAT(alert.places, ElementsAre(site.place(site.nic(0))));
  EXPECT_EQ(alert.since, trouble);
  EXPECT_THAT(alert.jobs, ElementsAre("7"));
  EXPECT_THAT(alert.evidence, Contains(HasSubstr("It stalls 9 ports more")));
}

TEST(Diagnose, AStormIsFoundWithoutSwitchCountersOrWithWaitingTimesAlone) {
  Site hosts;
  hosts.switches = false;
  storm_from_nic_0(hosts);
  EXPECT_THAT(hosts.only("pfc-storm").places, ElementsAre(hosts.place(hosts.nic(0))));

  Site infiniband;
  infiniband.keeps = [](const Place&, Metric metric, Millis) { return metric != pausing_us; };
  storm_from_nic_0(infiniband);
  EXPECT_THAT(infiniband.only("pfc-storm").places, ElementsAre(infiniband.place(infiniband.nic(0))));
}

TEST(Diagnose, ASwitchPortCanBeTheOrigin) {
  Site site;
  site.slow_all(0.01);
  site.hold(site.uplinks(0)[1], 1, 0);
  site.hold(site.nic(0), 1, 0);
  EXPECT_THAT(site.only("pfc-storm").places, ElementsAre(site.place(site.back(site.uplinks(0)[1]))));
}

TEST(Diagnose, ADeadlockIsItsCycle) {
  Site site;
  const auto a = site.uplinks(0);
  const auto b = site.uplinks(4);
  const std::vector<PortId> cycle{a[0], site.back(b[0]), b[1], site.back(a[1])};
  site.slow_all(0);
  std::vector<Place> places;
  places.reserve(cycle.size());
  for (const PortId port : cycle) {
    site.hold(port, 1, 0);
    places.push_back(site.place(port));
  }
  site.hold(site.nic(1), 1, 0);
  EXPECT_EQ(site.only("pfc-deadlock").places, places);
}

TEST(Diagnose, ADeadLinkExplainsItsDarknessAndTheSkewOfItsSwitch) {
  Site site;
  const auto uplinks = site.uplinks(0);
  for (const PortId end : {uplinks[0], site.back(uplinks[0])}) {
    site.set(end, up, 0);
    site.set(end, rx_power_dbm, -40);
    site.load(end, 0);
  }
  site.load(uplinks[1], 0.8);
  EXPECT_THAT(site.only("link-down").places, Contains(site.place(uplinks[0])));
}

TEST(Diagnose, ADeadSwitchIsOneAlert) {
  Site site;
  const cluster::NodeId spine = site.built.fabric().ports()[site.uplinks(0)[0]].peer;
  for (const cluster::Port& port : site.built.fabric().ports_of(spine)) site.set(port.reverse, up, 0);
  EXPECT_THAT(site.only("link-down").where, ElementsAre(site.built.fabric().switch_at(spine).name));
}

TEST(Diagnose, ALinkThatKeepsFallingFlaps) {
  Site site;
  site.set(site.nic(3), link_downs, 0.1);
  site.set(site.nic(3), up, 0);
  site.set(site.nic(3), rx_errors, 100);
  // 0.1 a second for 4 minutes.
  EXPECT_THAT(site.only("link-flap").evidence, Contains("It was lost 24 times within 240 s."));
}

TEST(Diagnose, HalfTheSpeedDoublesTheTimeOfAFlowAcrossIt) {
  Site site;
  site.slow_all(0.2);
  site.set(site.nic(0), speed_gbps, 50);
  const Alert alert = site.only("degraded-link");
  ASSERT_EQ(alert.costs.size(), 1);
  EXPECT_NEAR(alert.costs[0].slowdown, 1, 0.01);
  EXPECT_THAT(alert.evidence, Contains("Job 7 moves 50% less than before: 20 Gb/s a NIC, from 40."));
}

TEST(Diagnose, FadingOpticsWarnUntilPacketsAreLost) {
  Site fading;
  fading.set(fading.nic(2), rx_power_dbm, -3);
  fading.set(fading.nic(2), fec_corrected, 1e5);
  EXPECT_EQ(fading.only("bad-optics").severity, base::Severity::warning);

  Site losing;
  const PortId port = losing.uplinks(0)[0];
  losing.set(port, fec_uncorrected, 300);
  losing.set(port, rx_errors, 300);
  losing.set(losing.nic(1), rx_errors, 75);  // Passed on by cut-through.
  losing.set(losing.nic(1), sequence_errors, 75);
  const Alert alert = losing.only("bad-optics");
  EXPECT_EQ(alert.severity, base::Severity::error);
  EXPECT_EQ(alert.places.at(0), losing.place(port));
}

TEST(Diagnose, TrafficThatMovesToOneUplinkIsAnImbalanceUnlessJobsChanged) {
  const auto skew = [](Site& site) {
    for (const PortId port : site.uplinks(8)) site.load(port, port == site.uplinks(8)[2] ? 1 : 0.05);
  };
  Site site;
  skew(site);
  EXPECT_THAT(site.only("hash-imbalance").places, ElementsAre(site.place(site.uplinks(8)[2])));

  Site restarted;
  skew(restarted);
  restarted.jobs.push_back({"8", "next", restarted.jobs[0].servers, trouble});
  restarted.jobs[0].until = trouble;
  EXPECT_THAT(restarted.run().alerts, IsEmpty());
}

TEST(Diagnose, AnIncastIsNamedByItsReceiver) {
  Site site;
  site.load(site.back(site.nic(5)), 0.98);
  site.set(site.back(site.nic(5)), ecn_marks, 1e6);
  for (const PortId port : site.uplinks(5)) site.hold(site.back(port), 0.6, 0.3);
  EXPECT_EQ(site.only("incast").places.at(0), site.place(site.nic(5)));
}

TEST(Diagnose, ASlowNicPausesOrHasSlowBursts) {
  Site pausing;
  pausing.slow_all(0.25);
  pausing.hold(pausing.back(pausing.nic(6)), 0.25, 0.25);
  EXPECT_THAT(pausing.only("slow-nic").message,
              HasSubstr(pausing.place(pausing.nic(6)).port + " moves about 50%"));

  Site capped;
  capped.set(capped.nic(6), tx_peak_gbps, 49);
  EXPECT_THAT(capped.only("slow-nic").places, ElementsAre(capped.place(capped.nic(6))));
}

TEST(Diagnose, LostProbesMeetAtOneLink) {
  Site site;
  const ProbePaths& paths = *site.network.probe_paths();
  const PortId bad = site.uplinks(0)[3];
  for (cluster::NodeId from = 0; from < 32; ++from) {
    for (std::uint16_t source = 1; source <= 8; ++source) {
      const cluster::NodeId to = (from + (4 * (1 + (source % 7)))) % 32;
      const auto there = paths.routes(0)->path(from, to, {from, to, source, 1});
      const auto home = paths.routes(0)->path(to, from, {to, from, 1, source});
      const bool crosses = std::ranges::count(there, bad) + std::ranges::count(home, bad) > 0;
      site.probes.push_back({paths.place({0, from}),
                             paths.place({0, to}),
                             source,
                             {usual_span - minute_ms, usual_span},
                             120,
                             crosses ? 12 : 0,
                             {},
                             {},
                             paths.hops(0, there),
                             paths.hops(0, home)});
    }
  }
  const Alert alert = site.only("silent-drops");
  EXPECT_THAT(alert.places, Contains(site.place(bad)));
  EXPECT_THAT(alert.evidence, Not(Contains(HasSubstr("guessed"))));
}

TEST(Diagnose, LossThatNothingLocatesIsCalledAGuess) {
  Site site;
  site.set(site.nic(9), sequence_errors, 40);
  EXPECT_THAT(site.only("silent-drops").message, HasSubstr("the place is a guess"));
}

TEST(Diagnose, DropsThatNoRuleExplainsAreAnAnomaly) {
  Site site;
  site.set(site.uplinks(12)[0], rx_discards, 500);
  site.set(site.nic(13), sequence_errors, 200);
  EXPECT_THAT(site.only("anomaly").places, ElementsAre(site.place(site.uplinks(12)[0])));
}

TEST(Diagnose, ASlowerJobIsTheHostsFaultOnlyIfAGpuShowsIt) {
  Site host;
  host.slow_all(0.3);
  host.changes[host.network.place_of_gpu(11)][gpu_clock_mhz] = 1485;
  EXPECT_THAT(host.only("host-not-network").places, ElementsAre(host.network.place_of_gpu(11)));

  Site nothing;
  nothing.slow_all(0.3);
  EXPECT_THAT(nothing.only("unknown").jobs, ElementsAre("7"));
}

TEST(Diagnose, TwoCausesAreTwoAlerts) {
  Site site;
  site.set(site.nic(0), speed_gbps, 50);
  site.hold(site.back(site.nic(20)), 1, 0);
  EXPECT_THAT(site.run().alerts,
              ElementsAre(Field(&Alert::code, "pfc-storm"), Field(&Alert::code, "degraded-link")));
}

TEST(Diagnose, AJobIsComparedWithItselfOrWithItsLastRun) {
  Site site;
  site.slow_all(0.2);
  site.set(site.nic(0), speed_gbps, 50);
  const JobComparison within = compare_job(site.network, site.history(), "7", {0, usual_span});
  EXPECT_EQ(within.verdict, "degraded-link");
  EXPECT_EQ(within.good.value_or(Span()).until, trouble);
  EXPECT_NEAR(within.pace.value_or(0), 0.5, 1e-6);
  EXPECT_NEAR(within.rows.at(0).good.value_or(0), 40, 1e-3);

  Site again;
  again.slow_all(0.3);
  again.jobs.push_back({"8", "train", again.jobs[0].servers, trouble});
  again.jobs[0].until = trouble;
  const JobComparison across = compare_job(again.network, again.history(), "8", {0, usual_span});
  EXPECT_EQ(across.good_job, "7");
  EXPECT_EQ(across.verdict, "unknown");
  EXPECT_NEAR(across.pace.value_or(0), 0.75, 1e-6);
  EXPECT_EQ(compare_job(again.network, again.memory, "7", {0, usual_span}).verdict, "healthy");
  EXPECT_THROW(compare_job(again.network, again.memory, "9", {0, usual_span}), base::InputError);
}

TEST(Slurm, ReadsJobsButNotTheirStepsOrThoseThatWait) {
  const auto jobs = read_slurm_jobs(
      "JobID|JobName|State|Start|End|NodeList|\r\n"
      "41|a|b|COMPLETED|2024-01-01T01:00:00+01:00|1704067260|h[01-02],x|\n"
      "41.batch|batch|COMPLETED|1704067200|1704067260|h01|\n"
      "42_3|c|RUNNING|1704067200|1704153600|h03|\n"
      "43|d|PENDING|Unknown|Unknown|None assigned|\n",
      "f");
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_EQ(jobs[0].name, "a|b");
  EXPECT_THAT(jobs[0].servers, ElementsAre("h01", "h02", "x"));
  EXPECT_EQ(jobs[0].from, 1'704'067'200'000);
  EXPECT_EQ(jobs[0].until, 1'704'067'260'000);
  EXPECT_FALSE(jobs[1].until);
  EXPECT_THAT([] { read_slurm_jobs("JobID|Start|NodeList\n1|noon|h1\n", "f"); },
              ThrowsMessage<base::InputError>(HasSubstr("f:2: Start: 'noon' is not a time")));
  EXPECT_THROW(read_slurm_jobs("JOBID PARTITION NAME\n", "f"), base::InputError);
}

TEST(Slurm, AJobThatIsNoLongerListedHasEnded) {
  const auto changes = job_changes({{"1"}, {"2"}, {"pod-a"}}, {{"2"}, {"3"}}, 500);
  EXPECT_THAT(changes, ElementsAre(Field(&JobRun::id, "3"),
                                   AllOf(Field(&JobRun::id, "1"), Field(&JobRun::until, 500))));
}

TEST(Times, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(show_time(parse_moment("2024-02-29 23:30-0100")), "2024-03-01T00:30:00Z");
  EXPECT_THROW(parse_moment("2023-02-29T00:00Z"), base::ValueError);
  EXPECT_EQ(parse_duration("1.5h"), 5'400'000);
  EXPECT_THROW(parse_duration("10"), base::ValueError);
}

}  // namespace
}  // namespace closwright::monitor
