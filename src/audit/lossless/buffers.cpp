#include "topology/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "audit/lossless/site.hpp"
#include "formats/observed/switch/sonic_tables.hpp"

namespace closwright::audit::lossless {
namespace {

using base::Bytes;

/// RoCE's largest, with its headers.
constexpr Bytes largest_frame = 4096 + 78;

std::string size(double bytes) { return base::show_bytes(std::llround(bytes)); }

/// What arrives after a port has decided to pause its neighbour.
struct Need {
  base::Rate speed;
  base::Length cable;
  Bytes least = 0;  ///< What is on the cable, even if the neighbour stops at once.
  Bytes most = 0;   ///< If it takes as long as IEEE 802.3 allows.
};

Need need_of(base::Rate speed, base::Length cable, Bytes frame) {
  const base::Time round_trip = 2 * cluster::delay_of(cable);
  const base::Time response = description::response_at({}, speed);
  // Nothing says what the cable is made of, so only light in a vacuum gives a bound.
  const base::Time shortest = base::from_seconds(2 * cable.metres / 299'792'458);
  return {speed, cable, base::bytes_in(shortest, speed),
          base::bytes_in(round_trip + response, speed) + (3 * frame)};
}

std::optional<Need> need_of(const Box& box, const Box::Port& port) {
  if (port.planned != nullptr) {
    const cluster::Fabric& graph = *box.fabric->graph;
    const cluster::Link& link = graph.link_of(port.planned->id);
    return Need{link.speed, port.planned->cable, base::bytes_in(2 * link.delay, link.speed),
                topology::needed_headroom(*box.fabric->spec, graph, port.planned->id)};
  }
  const PortQos& qos = box.of(port);
  if (!qos.gbps.on()) return std::nullopt;
  return need_of(base::mbps(std::llround(qos.gbps.value * 1000)), {qos.metres.value},
                 qos.mtu.known() ? std::min<Bytes>(qos.mtu.whole(), largest_frame) : largest_frame);
}

void check_headroom(double headroom, const Need& need, const config::Fabric* fabric, const Spot& spot,
                    Tally& tally) {
  if (headroom >= static_cast<double>(need.most)) return;
  const bool sure = headroom <= static_cast<double>(need.least);
  tally.add(
      {"headroom", sure ? Severity::error : Severity::warning, "headroom",
       fmt::format("The headroom is {}, and up to {} arrive after a pause at {}{}.", size(headroom),
                   base::show_bytes(need.most), base::show(need.speed),
                   need.cable.metres > 0 ? " over " + base::show(need.cable) : ", even without a cable"),
       fmt::format("Give it at least {} bytes, or lossless packets {} dropped.", need.most,
                   sure ? "are" : "may be"),
       override_of(fabric, fmt::format("pfc.headroom={:.0f}", headroom))},
      spot);
}

/// Returns whether it could be checked.
bool check_headroom(const Box& box, const Box::Port& port, const ClassQos& own, Tally& tally) {
  const PortQos& qos = box.of(port);
  const std::optional<Need> need = need_of(box, port);
  if (need && own.headroom.known()) {
    check_headroom(own.headroom.value, *need, box.fabric, box.at(qos, own.headroom), tally);
    return need->cable.metres > 0;
  }
  if (port.planned == nullptr || !qos.metres.known()) return false;
  if (qos.metres.value < std::floor(port.planned->cable.metres)) {
    tally.add({"headroom", Severity::warning, "headroom",
               fmt::format("The switch reckons headroom for a cable of {:g} m, and the cable has {}.",
                           qos.metres.value, base::show(port.planned->cable)),
               "Give the port its cable's length."},
              box.at(qos, qos.metres));
  }
  return true;
}

void check_headroom_pool(const Box& box, Tally& tally) {
  const Setting pool = box.qos.headroom_pool;
  double sum = 0;
  double largest = 0;
  for (const Box::Port& port : box.ports) {
    for (const ClassQos& own : box.of(port).classes) {
      if (!own.pfc.on() || !own.headroom.known()) continue;
      // One size for the whole switch is more than most of its ports will use.
      const double used = port.planned == nullptr
                              ? own.headroom.value
                              : std::min(own.headroom.value, static_cast<double>(port.planned->headroom));
      sum += used;
      largest = std::max(largest, used);
    }
  }
  if (!pool.on() || pool.value >= sum) return;
  const bool one = pool.value < largest;
  tally.add({"headroom-pool",
             one ? Severity::error : (box.planned != nullptr ? Severity::warning : Severity::note), "pool",
             one ? fmt::format("The shared headroom pool, {}, is smaller than one port's headroom, {}.",
                               size(pool.value), size(largest))
                 : fmt::format("The shared headroom pool holds {} of the {} that all ports may need at once.",
                               size(pool.value), size(sum)),
             one ? "Enlarge the pool." : "That is usual, but a large incast can overrun it."},
            box.at(pool.line));
}

/// Returns whether it could be checked.
bool check_fit(const Box& box, Tally& tally) {
  if (box.qos.pool_percent.value > 100) {
    tally.add({"buffer-size", Severity::error, "buffer",
               fmt::format("The pools take {:g}% of the buffer.", box.qos.pool_percent.value),
               "Make them add up to 100."},
              box.at(box.qos.pool_percent.line));
  }
  if (box.planned == nullptr || !box.qos.taken.known()) return box.qos.pool_percent.known();
  const Bytes buffer = box.planned->model->buffer;
  if (box.qos.taken.value > static_cast<double>(buffer)) {
    tally.add({"buffer-size", Severity::error, "buffer",
               fmt::format("Pools and headroom take {}, and the chip has {}.", size(box.qos.taken.value),
                           base::show_bytes(buffer)),
               "Make the pool smaller, or mend the switch's buffer in the description."},
              box.at(box.qos.taken.line));
  }
  return true;
}

/// The length of a queue when the two ports that fill it pause. More ports fill it further.
std::optional<double> queue_at_pause(const Box& box, const ClassQos& own) {
  if (own.xoff.known()) return 2 * own.xoff.value;
  if (!own.alpha.known() || (!box.qos.shared_pool.known() && box.planned == nullptr)) return std::nullopt;
  const double pool = box.qos.shared_pool.known() ? box.qos.shared_pool.value
                                                  : static_cast<double>(box.planned->shared_buffer);
  return pool * 2 * own.alpha.value / (1 + (2 * own.alpha.value));
}

/// Returns whether it could be checked.
bool check_marking(const Box& box, const Box::Port& port, std::size_t number, Tally& tally) {
  const PortQos& qos = box.of(port);
  const ClassQos& own = qos.classes.at(number);
  if (own.ecn.off()) {
    // Where the chain breaks, this may not be the class or the queue that was meant.
    if (tally.has(box.name, qos.name, "class") || (port.planned != nullptr && !port.planned->marking))
      return true;
    tally.add({"ecn-off", Severity::warning, "ecn",
               fmt::format("Class {} has PFC and no ECN, so only pauses slow its senders.", number),
               "Turn on ECN for its queue.", override_of(box.fabric, "ecn=false")},
              box.at(qos, own.ecn));
    return true;
  }
  const std::optional<double> paused = queue_at_pause(box, own);
  if (!own.ecn.on() || !own.kmin.known() || !paused) return false;
  if (own.kmin.value < *paused || (own.kmax.known() && own.kmin.value > own.kmax.value)) return true;
  Spot spot = box.at(qos, own.kmin);
  spot.evidence.push_back({box.file, own.xoff.known() ? own.xoff.line : own.alpha.line});
  const std::string curve = fmt::format("ecn={{kmin: {:.0f}, kmax: {:.0f}, pmax: {:g}}}", own.kmin.value,
                                        own.kmax.value, own.percent.value / 100);
  const bool raised = port.planned != nullptr && port.planned->marking && own.percent.known() &&
                      static_cast<double>(port.planned->marking->kmin) < *paused &&
                      own.kmin.value > 1.1 * static_cast<double>(port.planned->marking->kmin);
  tally.add({"ecn-after-pfc", Severity::warning, raised || port.planned == nullptr ? "ecn" : "threshold",
             fmt::format("ECN marks from a queue of {}, but two senders are paused at {}.",
                         size(own.kmin.value), size(*paused)),
             "Lower ECN's thresholds or raise PFC's, so that senders slow down before pauses spread.",
             raised ? override_of(box.fabric, curve) : ""},
            spot);
  return true;
}

}  // namespace

void check_buffers(const Subject& subject, const Site& site, Tally& tally, Report& report) {
  Check headrooms{.what = "headrooms", .why = "The switch chooses them, or the speed or cable is not known."};
  Check markings{.what = "ECN thresholds against PFC's",
                 .why = "One of the two, or the pool, is not stated."};
  Check fits{.what = "buffers against their chips",
             .why = "That takes a description, and a config with the sizes of its pools."};
  for (const Box& box : site.boxes) {
    for (const Box::Port& port : box.ports) {
      const PortQos& qos = box.of(port);
      for (std::size_t number = 0; number < qos.classes.size(); ++number) {
        const ClassQos& own = qos.classes.at(number);
        if (!own.pfc.on()) continue;
        const bool strayed = own.group.known() && qos.classes.at(own.group.whole()).pfc.off();
        count(headrooms, !strayed && check_headroom(box, port, own, tally), box.name);
        count(markings, check_marking(box, port, number, tally), box.name);
      }
    }
    check_headroom_pool(box, tally);
    if (!box.qos.ports.empty()) count(fits, check_fit(box, tally), box.name);
  }
  for (const auto& seen : subject.all<formats::PgProfiles>()) {
    for (const formats::PgProfiles::Row& row : seen.content->rows) {
      count(headrooms, true, seen.device.name);
      Need need = need_of(row.speed, row.cable, largest_frame);
      need.least = -1;  // No error, since no port may use this row.
      check_headroom(static_cast<double>(row.xoff), need, nullptr,
                     {seen.device.name, "", {{seen.observation->where.file, row.line}}}, tally);
    }
  }
  add_check(report, std::move(headrooms));
  add_check(report, std::move(markings));
  add_check(report, std::move(fits));
}

}  // namespace closwright::audit::lossless
