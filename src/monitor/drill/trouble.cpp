#include "monitor/drill/trouble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "workload/faults.hpp"

namespace closwright::monitor::drill {
namespace {

using description::Fault;

class Maker {
 public:
  Maker(const Stage& stage, const Field& field, const Regime& healthy, const Options& options)
      : stage_(stage),
        field_(field),
        healthy_(healthy),
        options_(options),
        random_(options.seed, "drill fault"),
        allowed_(field.ports_at(options.at)),
        setting_{.jobs = stage.jobs} {
    trouble_.kind = options.kind;
    random_.shuffle(allowed_);
  }

  Trouble make() && {
    if (trouble_.kind == Kind::described) take_described();
    switch (trouble_.kind) {
      case Kind::pfc_storm:
        storm();
        break;
      case Kind::pfc_deadlock:
        deadlock();
        break;
      case Kind::link_flap:
      case Kind::link_down:
        cut();
        break;
      case Kind::degraded_link:
      case Kind::slow_nic:
        slow_link();
        break;
      case Kind::bad_optics:
      case Kind::silent_drops:
        loss();
        break;
      case Kind::hash_imbalance:
        imbalance();
        break;
      case Kind::incast:
        incast();
        break;
      case Kind::host_not_network:
      case Kind::unknown:
        slow_job();
        break;
      default:
        return {.truth = {.story = "Nothing was wrong."}};
    }
    trouble_.truth.code = name_of(trouble_.kind);
    return std::move(trouble_);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw base::InputError(
        {stage_.description.where.file},
        fmt::format("the fault {} cannot be drilled here: {}", name_of(trouble_.kind), why),
        "Choose another with --fault, or another place with --at.");
  }

  [[nodiscard]] bool busy(PortId port) const {
    const Rates& rates = healthy_.ports[port];
    double lasting = 0;
    for (const auto& [job, share] : rates.shares) lasting += stage_.jobs[job].passing ? 0 : share;
    return lasting * rates.bytes > 0.05 * stage_.fabric.link_of(port).speed.bytes_per_second();
  }

  /// A port that suits, into which traffic comes if there is one.
  template <class Suits>
  PortId pick(const char* what, const Suits& suits) const {
    auto found = std::ranges::find_if(allowed_,
                                      [&](PortId port) { return suits(port) && busy(stage_.reverse(port)); });
    if (found == allowed_.end()) found = std::ranges::find_if(allowed_, suits);
    if (found == allowed_.end()) refuse(fmt::format("it needs {}", what));
    return *found;
  }

  PortId pick_nic() const {
    return pick("a server's NIC", [&](PortId port) { return stage_.of_nic(port); });
  }
  PortId pick_any() const {
    return pick("a link", [](PortId /*port*/) { return true; });
  }

  [[nodiscard]] std::string name(PortId port) const {
    return field_.ports[port].device + " " + field_.ports[port].port;
  }
  [[nodiscard]] std::string link_name() const {
    const PortId port = trouble_.ports.front();
    return fmt::format("the link from {} to {}{}", name(port), name(stage_.reverse(port)),
                       trouble_.ports.size() > 2 ? ", and others with it," : "");
  }

  void blame_links() {
    std::set<Place> places;
    for (const PortId port : trouble_.ports)
      places.insert({field_.planned(port), field_.planned(stage_.reverse(port))});
    trouble_.truth.places.assign(places.begin(), places.end());
  }

  void run(std::optional<Fault> fault = {}) {
    setting_.fault = std::move(fault);
    setting_.ports = trouble_.ports;
    trouble_.regime = measure(stage_, setting_, &healthy_);
  }

  /// Lets the transfers for which `fills` holds fill the buffers on their way, before the others start.
  template <class Fills>
  void fill_first(const Fills& fills) {
    const base::Bytes buffer = stage_.spec.switch_model.buffer;
    setting_.lead = base::wire_time(4 * buffer, stage_.fabric.endpoints.front().speed);
    for (Job& job : setting_.jobs) {
      for (workload::Transfer& transfer : job.transfers) {
        if (fills(job, transfer)) {
          transfer.bytes = 4 * buffer;
        } else {
          transfer.start = setting_.lead;
        }
      }
    }
  }

  void take_described() {
    const auto& faults = stage_.description.faults;
    if (faults.empty()) refuse("the description has no 'faults'");
    if (!options_.at.empty()) refuse("its place is in the description, and --at gives another");
    const Fault& fault = faults[(options_.seed - 1) % faults.size()];
    constexpr std::array kinds{Kind::degraded_link, Kind::host_not_network, Kind::link_down, Kind::bad_optics,
                               Kind::link_flap,     Kind::link_down,        Kind::pfc_storm};
    trouble_.kind = kinds.at(static_cast<std::size_t>(fault.kind));
    const auto placed = workload::place_faults(stage_.description, stage_.cluster);
    for (const workload::PlacedFault& one : placed[stage_.index]) {
      if (one.fault == &fault) trouble_.ports = one.ports;
    }
    trouble_.speed = fault.speed;
    trouble_.factor = fault.factor;
    trouble_.loss =
        fault.rate + (1 - std::pow(1 - fault.bit_error_rate, 8 * static_cast<double>(stage_.spec.mtu)));
    trouble_.flap_period_s = base::to_seconds(fault.period);
    trouble_.flap_down_s = base::to_seconds(fault.down);
    if (fault.kind == Fault::Kind::slow_gpu) {
      const auto gpu = static_cast<cluster::GpuId>(fault.gpu.value_or(0));
      trouble_.server = stage_.cluster.server_of_gpu[gpu];
      trouble_.gpu = gpu - stage_.cluster.servers[trouble_.server].first_gpu;
    } else if (trouble_.ports.empty()) {
      refuse("it is not on fabric " + stage_.fabric.name + ", where the jobs run");
    }
  }

  void storm() {
    if (!stage_.lossless()) refuse("the fabric is lossy, and ignores pauses");
    if (trouble_.ports.empty()) {
      const bool anywhere = !options_.at.empty() || random_.below(4) == 0;
      trouble_.ports = {anywhere ? pick_any() : pick_nic()};
    }
    fill_first([&](const Job& /*job*/, const workload::Transfer& transfer) {
      return std::ranges::any_of(stage_.path_of(transfer), [&](PortId port) {
        return std::ranges::count(trouble_.ports, stage_.reverse(port)) > 0;
      });
    });
    run(Fault{.kind = Fault::Kind::pause_storm});
    for (const PortId port : trouble_.ports) {
      // A port with nothing to send does not wait for credits.
      if (!stage_.infiniband()) trouble_.regime.ports[stage_.reverse(port)].held = true;
      trouble_.truth.places.push_back(field_.planned(port));
    }
    trouble_.truth.story = name(trouble_.ports.front()) + " held its neighbour paused without end.";
  }

  void deadlock() {
    constexpr int tries = 4;
    if (!stage_.lossless()) refuse("the fabric is lossy");
    if (!stage_.by_packets) refuse("it needs the packet engine, and so at most 1,024 NICs");
    if (!options_.at.empty()) refuse("the routes decide its place");
    for (int i = 0; i < tries; ++i) {
      auto [job, cycle] = find_cycle(stage_, random_);
      if (cycle.empty()) break;
      setting_ = {.jobs = stage_.jobs, .uncontrolled = true};
      setting_.jobs.push_back(std::move(job));
      fill_first([&](const Job& own, const workload::Transfer& /*transfer*/) {
        return &own == &setting_.jobs.back();
      });
      // Transfers that start after the run has stopped keep it going until then.
      setting_.jobs.back().transfers.push_back(setting_.jobs.back().transfers.front());
      setting_.jobs.back().transfers.back().start = std::chrono::hours{1};
      run();
      if (!std::ranges::all_of(cycle, [&](PortId port) { return trouble_.regime.ports[port].held; }))
        continue;
      trouble_.ports = cycle;
      blame_links();
      trouble_.truth.story =
          fmt::format("Traffic without congestion control filled a cycle of {} buffers, through {}.",
                      cycle.size(), name(cycle.front()));
      return;
    }
    refuse("no traffic was found that makes its buffers wait in a cycle");
  }

  void take_link(PortId port) { trouble_.ports = {port, stage_.reverse(port)}; }

  void cut() {
    if (trouble_.ports.empty()) {
      take_link(pick_any());
      trouble_.flap_period_s = between(random_, 15, 50);
      trouble_.flap_down_s = between(random_, 1, 6);
    }
    run(Fault{.kind = Fault::Kind::link_down});
    blame_links();
    trouble_.truth.story = trouble_.kind == Kind::link_down
                               ? fmt::format("A cut left {} down.", link_name())
                               : fmt::format("About every {:.3g} s, {} went down for {:.2g} s.",
                                             trouble_.flap_period_s, link_name(), trouble_.flap_down_s);
  }

  void slow_link() {
    const bool nic = trouble_.kind == Kind::slow_nic;
    if (trouble_.ports.empty()) {
      take_link(nic ? pick_nic() : pick_any());
      trouble_.speed = {stage_.fabric.link_of(trouble_.ports[0]).speed.bits_per_second /
                        (random_.below(2) == 0 ? 2 : 4)};
    }
    run(Fault{.kind = Fault::Kind::link_degrade, .speed = trouble_.speed});
    if (!nic) {
      blame_links();
      trouble_.truth.story =
          fmt::format("The speed of {} fell to {}.", link_name(), base::show(trouble_.speed));
      return;
    }
    // The engine slowed the wire. The real one keeps its speed, and the NIC pauses it for the difference.
    const base::Rate full = stage_.fabric.link_of(trouble_.ports[0]).speed;
    Rates& in = trouble_.regime.ports[trouble_.ports[1]];
    if (stage_.lossless()) {
      constexpr double bytes_between_pauses = 128 * 1024;  // An assumed receive buffer.
      in.paused += (in.bytes / trouble_.speed.bytes_per_second()) - (in.bytes / full.bytes_per_second());
      in.pause_frames += in.bytes / bytes_between_pauses;
    }
    trouble_.truth.places = {field_.planned(trouble_.ports[0])};
    trouble_.truth.story = fmt::format("{} moved no more than {}, as on a narrowed PCIe link.",
                                       name(trouble_.ports[0]), base::show(trouble_.speed));
  }

  void loss() {
    const bool silent = trouble_.kind == Kind::silent_drops;
    if (silent && field_.routes.empty())
      refuse("only traced probes locate it, and they need routed Ethernet");
    if (trouble_.ports.empty()) {
      std::vector<bool> probed(field_.ports.size());
      for (const Route& route : field_.routes) {
        for (const PortId port : route.ports) probed[stage_.reverse(port)] = true;
      }
      const auto inner = [&](PortId port) { return stage_.between_switches(port) && probed[port]; };
      trouble_.ports = {
          stage_.reverse(silent ? pick("a link between switches that probes cross", inner) : pick_any())};
      trouble_.loss = std::pow(10, silent ? between(random_, -2.3, -1) : between(random_, -8, -4));
    }
    run(Fault{.kind = Fault::Kind::loss, .rate = trouble_.loss});
    blame_links();
    trouble_.truth.story = silent
                               ? fmt::format("No counter showed it, but {} dropped {:.2g}% of its packets.",
                                             link_name(), 100 * trouble_.loss)
                               : fmt::format("The light on {} faded, until it lost {:.1e} of its packets.",
                                             link_name(), trouble_.loss);
  }

  void imbalance() {
    constexpr double least_effect = 1.5;
    if (stage_.spec.load_balancing != description::LoadBalancing::ecmp || !stage_.spec.single_path()) {
      refuse("its switches do not choose paths by a hash");
    }
    std::set<NodeId> tried;
    for (const PortId port : allowed_) {
      const NodeId box = stage_.fabric.ports()[port].node;
      if (!stage_.between_switches(port) || !busy(port) || !tried.insert(box).second) continue;
      setting_.jobs = stage_.jobs;
      if (polarise(stage_, box, setting_.jobs, random_) < least_effect) continue;
      run();
      trouble_.truth.places = {{field_.ports[port].device, ""}};
      trouble_.truth.story =
          field_.ports[port].device + " hashed all flows onto a quarter of its equal ports, or one.";
      return;
    }
    refuse("no switch has enough flows on equal ports for a bad hash to matter");
  }

  void incast() {
    const PortId port = pick_nic();
    const NodeId receiver = stage_.fabric.ports()[port].node;
    std::vector<NodeId> senders;
    for (NodeId nic = 0; nic < stage_.fabric.first_switch(); ++nic) {
      const bool other = stage_.fabric.endpoints[nic].server != stage_.fabric.endpoints[receiver].server;
      if (other && stage_.routes.reachable(nic, receiver)) senders.push_back(nic);
    }
    if (senders.size() < 3) refuse("it needs three senders on other servers");
    random_.shuffle(senders);
    senders.resize(std::min(senders.size(), 6 + random_.below(19)));
    Job& job = setting_.jobs.emplace_back(Job{.name = "incast"});
    for (const NodeId nic : senders)
      job.transfers.push_back(stage_.connect(nic, receiver, stage_.slice, random_));
    run();
    trouble_.ports = {port};
    blame_links();
    trouble_.truth.story = fmt::format("{} NICs kept sending to {} at once.", senders.size(), name(port));
  }

  void slow_job() {
    if (trouble_.server == none) {
      trouble_.server = stage_.fabric.endpoints[stage_.fabric.ports()[pick_nic()].node].server;
      const std::uint32_t gpus = stage_.cluster.kind_of(trouble_.server).gpus;
      if (random_.below(2) == 0) trouble_.gpu = static_cast<std::uint32_t>(random_.below(gpus));
      trouble_.factor = 0;
    }
    const auto job = std::ranges::find_if(stage_.jobs, [&](const Job& own) {
      return std::ranges::binary_search(own.servers, trouble_.server);
    });
    const std::string& server = field_.servers[trouble_.server];
    if (job == stage_.jobs.end()) refuse("no job runs on " + server);
    // Its iterations take 25% to 100% longer.
    if (trouble_.factor == 0) trouble_.factor = 1 + (between(random_, 0.25, 1) / (1 - job->duty));
    setting_.delayed_job = static_cast<std::size_t>(job - stage_.jobs.begin());
    setting_.delay_factor = trouble_.factor;
    run();
    if (trouble_.kind == Kind::unknown) {
      trouble_.truth.story = "The code of job " + job->name + " became slower. No counter shows why.";
      return;
    }
    trouble_.truth.places = {{server, ""}};
    trouble_.truth.story = trouble_.gpu == none
                               ? server + " kept its GPUs waiting, and with them the job."
                               : fmt::format("gpu{} of {} throttled, and computed {:.1f} times longer.",
                                             trouble_.gpu, server, trouble_.factor);
  }

  const Stage& stage_;
  const Field& field_;
  const Regime& healthy_;
  const Options& options_;
  base::Random random_;
  std::vector<PortId> allowed_;
  Setting setting_;
  Trouble trouble_;
};

}  // namespace

Trouble make_trouble(const Stage& stage, const Field& field, const Regime& healthy, const Options& options) {
  return Maker(stage, field, healthy, options).make();
}

}  // namespace closwright::monitor::drill
