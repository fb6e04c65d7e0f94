#include "importer/ns3/lossless.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace closwright::importer::ns3 {
namespace {

using base::Rate;

constexpr int usual_alpha_divisor = 8;

/// The threshold doubles for each halving that brings a port's speed down to the first host's.
int alpha_divisor(Rate speed, Rate first_host) {
  int divisor = usual_alpha_divisor;
  for (; speed > first_host && divisor > 1; speed.bits_per_second /= 2) divisor /= 2;
  return divisor;
}

/// One of the three ECN maps, with an entry for each speed of the network.
template <class Parser>
auto read_map(Settings& settings, const std::string& key, const Parser& parser, const Network& network,
              std::vector<std::string>& missing, std::set<Rate>& spare) {
  std::map<Rate, decltype(parser(""))> values;
  for (const formats::Ns3Setting* setting : settings.all(key)) {
    for (std::size_t i = 0; i < setting->values.size(); i += 2) {
      const Rate speed =
          settings.parse(*setting, i, [](const auto& text) { return formats::parse_ns3_rate(text, {}); });
      values[speed] = settings.parse(*setting, i + 1, parser);
      if (!network.switch_speeds.contains(speed)) spare.insert(speed);
    }
  }
  for (const Rate speed : network.switch_speeds) {
    if (values.try_emplace(speed).second) missing.push_back(fmt::format("{} in {}", base::show(speed), key));
  }
  return values;
}

}  // namespace

std::string map_pfc(Settings& settings, const Network& network, Gaps& gaps) {
  if (settings.number("PAUSE_TIME", 5, 0, 1e9) < 1) {
    gaps.warn(settings.where("PAUSE_TIME").text() +
                  ": a PAUSE_TIME below 1 turns every pause of ns-3 into a resume. Here pauses work.",
              {"PAUSE_TIME"}, "For a fabric that drops instead, set 'pfc: false' and an 'acks.timeout'.");
  }
  std::string by_speed;
  for (const Rate speed : network.switch_speeds) {
    const int divisor = alpha_divisor(speed, network.first_host_speed);
    if (divisor == usual_alpha_divisor) continue;
    by_speed += fmt::format("        {}: {{alpha: {}}}\n", base::exact(speed), 1.0 / divisor);
  }
  return fmt::format(
      "    pfc:\n      headroom_delays: 3\n      reserve: 4096\n      resume_offset: 3072\n      response: "
      "0ns\n"
      "      alpha: {}\n{}",
      1.0 / usual_alpha_divisor, by_speed.empty() ? "" : "      by_speed:\n" + by_speed);
}

std::string map_ecn(Settings& settings, const Network& network, bool heeded, Gaps& gaps) {
  if (!settings.flag("ENABLE_QCN", true) || network.switch_speeds.empty()) return "    ecn: false\n";
  // ns-3 holds a threshold in 32 bits.
  const auto kilobytes = [](const std::string& text) { return base::parse_integer(text, 0, 4'294'967); };
  const auto share = [](const std::string& text) { return base::parse_number(text, 0, 1); };
  std::vector<std::string> missing;
  std::set<Rate> spare;
  const auto kmin = read_map(settings, "KMIN_MAP", kilobytes, network, missing, spare);
  const auto kmax = read_map(settings, "KMAX_MAP", kilobytes, network, missing, spare);
  const auto pmax = read_map(settings, "PMAX_MAP", share, network, missing, spare);

  const bool one_speed = network.switch_speeds.size() == 1;
  std::string yaml = one_speed ? "" : "    ecn:\n      by_speed:\n";
  std::vector<std::string> crossed;
  for (const Rate speed : network.switch_speeds) {
    if (kmin.at(speed) > kmax.at(speed)) crossed.push_back(base::show(speed));
    yaml += fmt::format("    {}: {{kmin: {}KB, kmax: {}KB, pmax: {}}}\n",
                        one_speed ? "ecn" : "    " + base::exact(speed),
                        std::min(kmin.at(speed), kmax.at(speed)), kmax.at(speed), pmax.at(speed));
  }

  const std::vector<std::string> keys{"KMIN_MAP", "KMAX_MAP", "PMAX_MAP"};
  const std::string file = settings.where("KMAX_MAP").file;
  if (!missing.empty()) {
    const std::string message = fmt::format(
        "{}: there is no entry for {}. As in an optimised build of ns-3 the value is 0, and with a kmax of 0 "
        "every "
        "packet that has another behind it is marked.",
        file, base::join(missing));
    const char* remedy = "Give all three maps an entry for each speed.";
    heeded ? gaps.warn(message, keys, remedy) : gaps.note(message, keys, remedy);
  }
  if (!crossed.empty()) {
    gaps.note(
        fmt::format(
            "{}: KMIN_MAP is above KMAX_MAP for {}. It is lowered to match, which marks the same packets.",
            file, base::join(crossed)),
        keys, "Check that the two are not swapped.");
  }
  if (!spare.empty()) {
    std::vector<std::string> speeds;
    speeds.reserve(spare.size());
    for (const Rate speed : spare) speeds.push_back(base::show(speed));
    gaps.note(fmt::format("{}: no switch port runs at {}, so those ECN thresholds are left out.", file,
                          base::join(speeds, "or")),
              keys);
  }
  return yaml;
}

}  // namespace closwright::importer::ns3
