#include <fmt/core.h>

#include <cmath>

#include "monitor/drill/maker.hpp"

namespace closwright::monitor::drill {

using description::Fault;

void Maker::storm() {
  if (!stage_.lossless()) refuse("the fabric is lossy, and ignores pauses");
  if (trouble_.ports.empty()) {
    // Adaptive routing goes round a paused link between switches.
    const bool anywhere = !options_.at.empty() || (random_.below(4) == 0 && stage_.spec.single_path());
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

void Maker::cut() {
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

void Maker::slow_link() {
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

void Maker::loss() {
  const bool silent = trouble_.kind == Kind::silent_drops;
  if (silent && field_.routes.empty()) refuse("only traced probes locate it, and they need routed Ethernet");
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
  trouble_.truth.story = silent ? fmt::format("No counter showed it, but {} dropped {:.2g}% of its packets.",
                                              link_name(), 100 * trouble_.loss)
                                : fmt::format("The light on {} faded, until it lost {:.1e} of its packets.",
                                              link_name(), trouble_.loss);
}

}  // namespace closwright::monitor::drill
