#pragma once

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "audit/lossless/site.hpp"

/// The settings that are compared, with the description and between peers.
namespace closwright::audit::lossless {

enum class Unit : std::uint8_t { flag, number, bytes, percent, ms, gbps };

template <class Owner>
struct Measure {
  const char* name;
  const char* topic;
  Setting Owner::* member;
  Unit unit;
  bool more_is_fine = false;
};

inline constexpr std::array<Measure<PortQos>, 6> port_measures{{
    {"Trust in DSCP", "class", &PortQos::trusts_dscp, Unit::flag},
    {"The speed", "speed", &PortQos::gbps, Unit::gbps},
    {"The MTU", "mtu", &PortQos::mtu, Unit::number, true},
    {"The PFC watchdog", "watchdog", &PortQos::watchdog, Unit::flag, true},
    {"The watchdog's detection time", "watchdog", &PortQos::detection, Unit::ms},
    {"The watchdog's restoration time", "watchdog", &PortQos::restoration, Unit::ms},
}};

/// Those up to `placing` say where a class goes. If one differs, so may all the others.
inline constexpr std::size_t placing = 3;
inline constexpr std::array<Measure<ClassQos>, 12> class_measures{{
    {"PFC", "class", &ClassQos::pfc, Unit::flag},
    {"The priority group", "class", &ClassQos::group, Unit::number},
    {"The queue", "class", &ClassQos::queue, Unit::number},
    {"The headroom", "headroom", &ClassQos::headroom, Unit::bytes, true},
    {"PFC's alpha", "threshold", &ClassQos::alpha, Unit::number},
    {"PFC's threshold", "threshold", &ClassQos::xoff, Unit::bytes},
    {"ECN", "ecn", &ClassQos::ecn, Unit::flag},
    {"ECN's lower threshold", "ecn", &ClassQos::kmin, Unit::bytes},
    {"ECN's upper threshold", "ecn", &ClassQos::kmax, Unit::bytes},
    {"ECN's probability", "ecn", &ClassQos::percent, Unit::percent},
    {"Strict priority", "scheduler", &ClassQos::strict, Unit::flag},
    {"The weight", "scheduler", &ClassQos::weight, Unit::number},
}};

inline std::string shown(Setting setting, Unit unit) {
  if (!setting.known()) return "not set";
  if (unit == Unit::flag) return setting.on() ? "on" : "off";
  if (unit == Unit::bytes) return base::show_bytes(std::llround(setting.value));
  if (unit == Unit::number) return fmt::format("{:g}", setting.value);
  if (unit == Unit::percent) return fmt::format("{:g}%", setting.value);
  return fmt::format("{:g}{}", setting.value, unit == Unit::ms ? " ms" : "G");
}

/// `ecn-range` has reported it.
inline bool is_impossible(const formats::Curve& curve) {
  return (curve.kmax.known() && curve.kmin.value > curve.kmax.value) || curve.percent.value > 100;
}

}  // namespace closwright::audit::lossless
