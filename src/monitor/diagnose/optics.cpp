#include <algorithm>

#include "description/fabric.hpp"
#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

/// What one receiver shows.
struct Signs {
  std::vector<std::string> evidence;
  std::size_t began = limits::most_steps;
  double errors = 0;     ///< A second, if they are too many.
  bool optical = false;  ///< The light or FEC shows it, and not only damaged packets.

  void add(std::string text, std::size_t step) {
    evidence.push_back(std::move(text));
    began = std::min(began, step);
  }
};

/// A link that is down is dark and full of errors, whatever took it down.
Series while_up(const Scene& scene, Port port, Metric metric, std::array<float, limits::most_steps>& room) {
  const Series all = scene.at(port, metric);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool down =
        value_at(scene.at(port, Metric::up), i) == 0 || value_at(scene.at(port, Metric::link_downs), i) > 0;
    room.at(i) = down ? static_cast<float>(not_known) : all[i];
  }
  return Series(room).first(all.size());
}

/// Too few to matter, on a port that had none.
void add_first_errors(const Scene& scene, Series errors, Signs& signs) {
  const auto first = static_cast<std::size_t>(
      std::ranges::find_if(errors, [](float rate) { return rate > 0; }) - errors.begin());
  if (first == errors.size() || 3 * first < scene.steps || !known(scene.before(errors))) return;
  const double count = total(errors) * static_cast<double>(scene.step) / 1000;
  const bool spread = count > errors[first] * static_cast<double>(scene.step) / 1000;
  if (std::round(count) >= limits::several_errors && spread && total(errors.subspan(scene.recent)) > 0)
    signs.add(fmt::format("It had no errors, and has had {:.0f} since.", count), first);
}

Signs signs_at(const Scene& scene, Port port, const Peers& mended) {
  Signs signs;
  std::array<float, limits::most_steps> room{};
  const double bits = scene.ends[port].bits_per_second;

  const Series light = while_up(scene, port, Metric::rx_power_dbm, room);
  const double floor = std::fmax(limits::dim_dbm, scene.before(light) - limits::faded_db);
  if (scene.now(light) < floor) {
    signs.add(
        fmt::format("Its light is {:.1f} dBm; before: {}.", scene.now(light), figure(scene.before(light))),
        onset(light, [&](double dbm) { return dbm < floor; }));
  }

  const Series fec = while_up(scene, port, Metric::fec_corrected, room);
  const double usual = std::fmax(scene.before(fec), mended.usual(port) * bits);
  // A thousand times the errors that a link may have with no FEC at all are still no load for it.
  const double risen = std::max(limits::stands_out * usual, 1000 * limits::errors_per_bit * bits);
  const double most = std::fmin(limits::mended_per_bit * bits, known(scene.before(fec)) ? risen : not_known);
  if (scene.now(fec) > most) {
    signs.add(
        fmt::format("FEC mends {:.1e} errors a bit; before: {:.1e}; its peers: {:.1e}.",
                    scene.now(fec) / bits, or_zero(scene.before(fec)) / bits, or_zero(mended.usual(port))),
        onset(fec, [&](double rate) { return rate > most; }));
  }
  signs.optical = !signs.evidence.empty();

  for (const Metric metric : {Metric::fec_uncorrected, Metric::rx_errors}) {
    const Series errors = while_up(scene, port, metric, room);
    // With a weak signal to account for them, any errors count.
    const double allowed = signs.optical ? 0 : limits::errors_per_bit * bits;
    if (!(scene.now(errors) > allowed)) {
      if (signs.evidence.empty()) add_first_errors(scene, errors, signs);
      continue;
    }
    signs.errors = std::max(signs.errors, scene.now(errors));
    signs.add(fmt::format(
                  "It receives {} {} a second; before: {}.", figure(scene.now(errors)),
                  metric == Metric::rx_errors ? "damaged packets or symbols" : "blocks that FEC cannot mend",
                  figure(scene.before(errors))),
              onset(errors, [&](double rate) { return rate > allowed; }));
  }
  return signs;
}

/// A cut-through switch has begun to send a packet on before it sees the damage.
bool passed_on(const Scene& scene, Port port, const Signs& signs) {
  if (signs.optical || scene.now(port, Metric::fec_uncorrected) > 0 || scene.far(port).is_nic()) return false;
  const cluster::IdRange upstream = scene.far(port).siblings;
  for (Port other = upstream.first; other < upstream.end; ++other) {
    const double own = scene.now(other, Metric::rx_errors);
    const bool source =
        own > signs.errors || (own == signs.errors && scene.now(other, Metric::fec_uncorrected) > 0);
    if (other != scene.ends[port].reverse && source) return true;
  }
  return false;
}

Cause optics_cause(const Scene& scene, Port port, Signs signs) {
  const End& end = scene.ends[port];
  Cause cause = cause_at(scene, Verdict::bad_optics, {port, end.reverse}, signs.began);
  cause.evidence = std::move(signs.evidence);
  cause.weight = signs.errors;
  cause.hurts = signs.errors > 0;
  if (!cause.hurts) cause.severity = base::Severity::warning;
  cause.message = fmt::format(
      "The signal that {} receives from {} is {}.", name_of(scene, port), name_of(scene, end.reverse),
      cause.hurts ? "bad, and packets are lost" : "weak, though next to nothing is lost yet");
  cause.remedy = fmt::format(
      "Clean the connectors at {} and {}. If it stays, replace the sending module, at the "
      "latter, then the cable.",
      spot_of(scene, port), spot_of(scene, end.reverse));
  // Each error is taken to cost one packet of a full link.
  const double packets = end.bits_per_second / 8 / static_cast<double>(scene.spec_of(port).mtu);
  if (cause.hurts)
    cause.effect = {end.planned.fabric, {end.planned.id}, 100, coarse_loss(signs.errors / packets)};
  cause.uncosted = "next to nothing is lost yet";
  return cause;
}

}  // namespace

void find_bad_optics(const Scene& scene, Causes& causes) {
  const Peers mended(scene, 0.5, [&](Port port) {
    return scene.now(port, Metric::fec_corrected) / scene.ends[port].bits_per_second;
  });
  for (Port port = 0; port < scene.ports(); ++port) {
    if (!scene.seen(port)) continue;
    Signs signs = signs_at(scene, port, mended);
    if (signs.evidence.empty() || passed_on(scene, port, signs)) continue;
    const bool optical = signs.optical;
    Cause cause = optics_cause(scene, port, std::move(signs));
    const auto same =
        std::ranges::find_if(causes, [&](const Cause& other) { return on_link(scene, other, port); });
    if (same == causes.end()) {
      causes.push_back(std::move(cause));
      continue;
    }
    // A signal that faded first is why the link flaps.
    const bool deeper =
        (same->verdict == Verdict::link_flap && optical && cause.began + limits::together < same->began) ||
        (same->verdict == Verdict::bad_optics && cause.weight > same->weight);
    if (deeper) std::swap(*same, cause);
    same->hurts = same->hurts || cause.hurts;
    same->severity = std::min(same->severity, cause.severity);
    same->evidence.push_back(cause.message);
    same->evidence.insert(same->evidence.end(), cause.evidence.begin(), cause.evidence.end());
  }
}

}  // namespace closwright::monitor::rules
