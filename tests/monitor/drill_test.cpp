#include <gmock/gmock.h>

#include <cmath>

#include "monitor/drill/blind.hpp"
#include "monitor/drill/demo.hpp"
#include "monitor/drill/sysfs.hpp"
#include "monitor/memory.hpp"
#include "monitor/network.hpp"
#include "monitor/wire.hpp"
#include "plan/plan.hpp"
#include "support/scratch.hpp"

namespace closwright::monitor::drill {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

constexpr int last = 59;

struct Drilled {
  explicit Drilled(const std::string& file, const std::vector<std::string>& overrides = {})
      : description(description::load(CLOSWRIGHT_SOURCE_DIR "/" + file, overrides)),
        cluster(plan::plan_cluster(description).cluster),
        network(description, cluster) {}

  [[nodiscard]] Drill drill(Kind kind, const std::string& at = "", std::uint64_t seed = 1) const {
    return {description, cluster, {kind, seed, at}};
  }

  [[nodiscard]] std::string refusal(Kind kind, const std::string& at = "") const {
    return testing::refusal([&] { return drill(kind, at); });
  }

  description::Description description;
  cluster::Cluster cluster;
  Network network;
};

/// Over the last two minutes, of the intervals that were reported.
double mean(const Drill& drill, const Place& place, Metric metric) {
  Memory memory;
  for (int i = last - 11; i <= last; ++i) memory.add(drill.batch(i));
  const Window window = memory.read({{480'000, 600'000}, 120'000, {metric}, {place}});
  return window.values[0] / (info(metric).merge == Merge::sum ? window.seconds[0] : 1);
}

TEST(Memory, FoldsEachKindOfMetricAndGivesABorderToTheEarlierStep) {
  const Place place{"a", "1"};
  const auto reading = [&](Millis from, Millis until, double value) {
    return Reading{place,
                   {from, until},
                   {{Metric::tx_bytes, value},
                    {Metric::speed_gbps, value},
                    {Metric::queue_bytes, value},
                    {Metric::gpu_busy, value}}};
  };
  Memory memory;
  const Batch batch{.source = "s",
                    .readings = {reading(0, 1000, 8), reading(1000, 4000, 4), reading(4000, 4001, 1)}};
  EXPECT_TRUE(memory.add(batch));
  EXPECT_FALSE(memory.add(batch));
  memory.add({.source = "other", .readings = {{place, {0, 4000}, {{Metric::rx_bytes, 2}}}}});
  const Window window = memory.read(
      {{0, 12'000},
       4000,
       {Metric::tx_bytes, Metric::speed_gbps, Metric::queue_bytes, Metric::gpu_busy, Metric::rx_bytes},
       {}});
  EXPECT_THAT(window.series(0, 0), ElementsAre(12, 1, IsNan()));
  EXPECT_EQ(window.series(0, 1)[0], 4);
  EXPECT_EQ(window.series(0, 2)[0], 8);
  EXPECT_EQ(window.series(0, 3)[0], (8 + (3 * 4)) / 4);
  EXPECT_EQ(window.covered(0)[0], 4);
  EXPECT_THROW(static_cast<void>(memory.read({{0, 1LL << 50}, 1, {Metric::up}, {}})), base::InputError);
}

TEST(Drill, NothingGivesTheFaultAwayBeforeItBegins) {
  const Drilled site("bench/drills/torus.yaml");
  const Drill healthy = site.drill(Kind::healthy, "", 3);
  for (const Kind kind : shuffled_faults(1)) {
    if (kind == Kind::hash_imbalance) continue;
    const Drill faulty = site.drill(kind, "", 3);
    const int onset = static_cast<int>(faulty.truth().since / 10'000);
    EXPECT_EQ(faulty.truth().code, name_of(kind));
    EXPECT_EQ(to_wire(faulty.batch(onset - 1)), to_wire(healthy.batch(onset - 1))) << name_of(kind);
    EXPECT_NE(to_wire(faulty.batch(onset + 1)), to_wire(healthy.batch(onset + 1))) << name_of(kind);
  }
}

TEST(Drill, EveryPlaceIsOneOfThePlanAndSwitchesPassOnWhatTheyGet) {
  for (const char* name : {"leaf-spine", "rail-optimized", "infiniband"}) {
    const Drilled site(std::string("bench/drills/") + name + ".yaml");
    const Batch batch = site.drill(Kind::healthy).batch(5);
    EXPECT_TRUE(batch.simulated);
    std::vector<Place> places;
    double in = 0;
    double out = 0;
    for (const Reading& reading : batch.readings) {
      places.push_back(reading.place);
      for (const auto& [metric, value] : reading.values) {
        if (!reading.place.device.starts_with("leaf")) continue;
        in += metric == Metric::rx_bytes ? value : 0;
        out += metric == Metric::tx_bytes ? value : 0;
      }
    }
    EXPECT_TRUE(std::ranges::all_of(site.network.locate(places), &Located::found)) << name;
    EXPECT_NEAR(out / in, 1, 0.02) << name;
  }
}

TEST(Drill, AStormHoldsTheBystanderToo) {
  const Drilled site("examples/pause-storm.yaml");
  const Drill drill = site.drill(Kind::described);
  EXPECT_EQ(drill.truth().code, "pfc-storm");
  EXPECT_THAT(drill.truth().places, ElementsAre(Place{"host-5", "1"}));
  // A frame asks for 65,535 quanta of 512 bits at 100 Gb/s, and is renewed halfway.
  EXPECT_NEAR(mean(drill, {"host-5", "mlx5_0"}, Metric::tx_pauses), 2 * 100e9 / (65535 * 512), 1);
  EXPECT_NEAR(mean(drill, {"host-1", "mlx5_0"}, Metric::paused_us), 1e6, 1);
  EXPECT_EQ(mean(drill, {"host-6", "mlx5_0"}, Metric::rx_bytes), 0);
}

TEST(Drill, ASlowNicKeepsItsLinksSpeedAndPausesForTheRest) {
  const Drilled site("bench/drills/leaf-spine.yaml");
  const Place nic{"host-24", "mlx5_0"};
  const Drill drill = site.drill(Kind::slow_nic, "host-24");
  ASSERT_THAT(drill.truth().story, HasSubstr("50 Gb/s"));
  EXPECT_EQ(mean(drill, nic, Metric::speed_gbps), 100);
  // At half the speed, it pauses the link for as long as the link carries data.
  const double carrying_us = mean(drill, nic, Metric::rx_bytes) / 12.5e3;
  EXPECT_NEAR(mean(drill, nic, Metric::pausing_us) / carrying_us, 1, 0.15);
  EXPECT_EQ(mean(site.drill(Kind::degraded_link, "host-24"), nic, Metric::speed_gbps), 50);
}

TEST(Drill, SilentDropsShowOnlyInProbesAndAtNics) {
  const Drilled site("bench/drills/leaf-spine.yaml");
  const Drill drill = site.drill(Kind::silent_drops);
  std::map<Metric, double> sums;
  int lost = 0;
  for (int i = last - 11; i <= last; ++i) {
    const Batch batch = drill.batch(i);
    for (const Probe& probe : batch.probes) lost += probe.lost;
    for (const Reading& reading : batch.readings) {
      for (const auto& [metric, value] : reading.values) sums[metric] += value;
    }
  }
  EXPECT_GT(lost, 10);
  EXPECT_GT(sums[Metric::sequence_errors], 10'000);
  EXPECT_LT(sums[Metric::rx_errors] + sums[Metric::tx_discards] + sums[Metric::rx_discards], 10);
}

TEST(Drill, InfinibandGivesOnlyWhatItCounts) {
  const Batch batch = Drilled("bench/drills/infiniband.yaml").drill(Kind::incast).batch(last);
  EXPECT_TRUE(batch.probes.empty());
  std::map<Metric, double> sums;
  for (const Reading& reading : batch.readings) {
    for (const auto& [metric, value] : reading.values) sums[metric] += value;
  }
  EXPECT_GT(sums[Metric::paused_us], 1e7);
  for (const Metric metric :
       {Metric::tx_pauses, Metric::ecn_marks, Metric::cnps_sent, Metric::queue_bytes, Metric::rx_power_dbm}) {
    EXPECT_FALSE(sums.contains(metric)) << info(metric).name;
  }
}

TEST(Drill, RefusesWhatTheClusterCannotHave) {
  const Drilled tree("bench/drills/leaf-spine.yaml");
  EXPECT_THAT(tree.refusal(Kind::pfc_deadlock), HasSubstr("in a cycle"));
  EXPECT_THAT(tree.refusal(Kind::described), HasSubstr("has no 'faults'"));
  EXPECT_THAT(tree.refusal(Kind::slow_nic, "spine-1"), HasSubstr("needs a server's NIC"));
  EXPECT_THAT(tree.refusal(Kind::link_down, "spine-1:999"), HasSubstr("is no device or port"));
  EXPECT_THAT(
      Drilled("bench/drills/torus.yaml", {"fabrics.compute.virtual_lanes=2"}).refusal(Kind::pfc_deadlock),
      HasSubstr("in a cycle"));
  EXPECT_THAT(Drilled("bench/drills/torus.yaml", {"fabrics.compute.pfc=false"}).refusal(Kind::pfc_storm),
              HasSubstr("lossy"));
  EXPECT_THAT(Drilled("bench/drills/leaf-spine.yaml", {"servers.host.count=1"}).refusal(Kind::healthy),
              HasSubstr("needs traffic"));
}

TEST(Drill, AnAlertThatNamesManyPlacesIsNotRight) {
  const Truth truth{"link-flap", {{"a", "1"}}};
  Alert alert;
  alert.code = "link-flap";
  alert.places = {{"b", "2"}};
  EXPECT_FALSE(names_truth(alert, truth));
  alert.places.push_back({"a", "1"});
  EXPECT_TRUE(names_truth(alert, truth));
  EXPECT_FALSE(names_truth(alert, {"link-down", truth.places}));
  alert.places.push_back({"c", "3"});
  EXPECT_FALSE(names_truth(alert, truth));
}

TEST(Drill, SysfsCountsWordsAndWrapsAndSaturates) {
  testing::Scratch scratch;
  const Place nic{"gpu-1", "mlx5_0"};
  Sysfs sysfs(scratch.path("trees"), {nic}, false);
  Batch batch{.readings = {{nic,
                            {},
                            {{Metric::tx_bytes, 8000},
                             {Metric::link_downs, 600},
                             {Metric::cnps_sent, 2010},
                             {Metric::rx_pauses, 1}}}}};
  sysfs.take(batch);
  sysfs.advance(0.5);
  const std::string port = "trees/gpu-1/mlx5_0/ports/1/";
  EXPECT_EQ(scratch.read(port + "counters/port_xmit_data"), "1000\n");
  EXPECT_EQ(scratch.read(port + "counters/link_downed"), "255\n");
  EXPECT_EQ(scratch.read(port + "hw_counters/np_cnp_sent"), "5\n");
  EXPECT_THAT(batch.readings[0].values, ElementsAre(std::pair(Metric::rx_pauses, 1)));
  scratch.write("other/file", "");
  EXPECT_THROW(Sysfs(scratch.path("other"), {nic}, false), base::InputError);
}

TEST(Drill, TheDemoGoesOnWithoutAGap) {
  const Drilled site("bench/drills/torus.yaml");
  Demo demo(site.description, site.cluster, 900'000);
  Memory memory;
  for (const Millis now : {900'000, 2'500'000}) {
    while (const std::optional<Batch> batch = demo.next(now)) EXPECT_TRUE(memory.add(*batch));
    EXPECT_EQ(memory.extent()->until, now);
  }
  const Window window = memory.read({{0, 2'500'000}, 50'000, {Metric::up}, {{"host-1", "mlx5_0"}}});
  EXPECT_GT(std::ranges::min(window.seconds), 0);
  for (const JobRun& job : memory.jobs({0, 1})) EXPECT_EQ(job.from, 0);
}

}  // namespace
}  // namespace closwright::monitor::drill
