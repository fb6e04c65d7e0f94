#include <fmt/core.h>

#include "audit/lossless/site.hpp"
#include "base/text.hpp"

// What is wrong within one config, whatever traffic it carries.
namespace closwright::audit::lossless {
namespace {

void check_references(const Box& box, Tally& tally) {
  for (const formats::SwitchQos::Reference& reference : box.qos.dangling) {
    const bool sure = reference.defines_others || box.qos.whole;
    tally.add({"undefined-name", sure ? Severity::error : Severity::note, reference.kind,
               fmt::format("The {} {} is used, and {}.", reference.kind, base::quote(reference.name),
                           sure ? "is not defined" : "this file defines none"),
               sure ? "Define it, or mend the name. Until then the port lacks what it should set."
                    : "Audit the switch's whole config."},
              {box.name, reference.port, {{box.file, reference.line}}});
  }
  for (const int line : box.qos.bad_lines) {
    tally.add({"bad-value", Severity::warning, "value",
               "A QoS setting is no number in its range, so it was not checked.", "Mend the value."},
              box.at(line));
  }
}

void check_curves(const Box& box, Tally& tally) {
  for (const formats::Curve& curve : box.qos.curves) {
    if (curve.kmin.known() && curve.kmax.known() && curve.kmin.value > curve.kmax.value) {
      tally.add({"ecn-range", Severity::error, "ecn",
                 fmt::format("ECN's lower threshold, {}, is above its upper one, {}.",
                             base::show_bytes(curve.kmin.whole()), base::show_bytes(curve.kmax.whole())),
                 "Swap them. A switch may refuse such a profile, and then marks nothing."},
                {box.name, "", {{box.file, curve.kmin.line}, {box.file, curve.kmax.line}}});
    } else if (curve.percent.value > 100) {
      tally.add({"ecn-range", Severity::error, "ecn",
                 fmt::format("ECN's probability of marking is {:g}%.", curve.percent.value),
                 "Give a percentage up to 100."},
                box.at(curve.percent.line));
    }
  }
}

void check_watchdog(const Box& box, Tally& tally) {
  const Setting poll = box.qos.poll;
  for (const PortQos& port : box.qos.ports) {
    for (const auto& [timer, time] :
         {std::pair("detection", port.detection), {"restoration", port.restoration}}) {
      if (!port.watchdog.on() || !time.on() || poll.value <= time.value) continue;
      tally.add({"watchdog", Severity::error, "watchdog",
                 fmt::format("The PFC watchdog polls every {:g} ms, so it cannot keep a {} time of {:g} ms.",
                             poll.value, timer, time.value),
                 "Poll at least as often as the shortest timer."},
                {box.name, port.name, {{box.file, poll.line}, {box.file, time.line}}});
    }
  }
  for (const Box::Port& port : box.ports) {
    const PortQos& qos = box.of(port);
    // One that the description has and the switch lacks is drift.
    if (!qos.pauses() || !qos.watchdog.off() ||
        (box.fabric != nullptr && box.fabric->spec->pfc.watchdog.enabled))
      continue;
    tally.add({"watchdog", Severity::note, "watchdog",
               "PFC is on without a watchdog, so one stuck NIC can pause the whole fabric.",
               box.fabric == nullptr ? "Turn on the PFC watchdog."
                                     : "Set " + override_of(box.fabric, "pfc.watchdog") + " to true."},
              box.at(qos, qos.watchdog));
  }
}

}  // namespace

void check_definitions(const Site& site, Tally& tally) {
  for (const Box& box : site.boxes) {
    check_references(box, tally);
    check_curves(box, tally);
    check_watchdog(box, tally);
  }
}

}  // namespace closwright::audit::lossless
