#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace closwright::formats {

struct SwitchConfig;

/// One value of a config. Sizes are in bytes, times in ms, and a switch that is on is 1.
struct Setting {
  double value = 0;
  int line = -1;  ///< For a default of the dialect, that of the port or of what brings the default.

  [[nodiscard]] bool known() const { return line >= 0; }
  [[nodiscard]] bool on() const { return known() && value != 0; }
  [[nodiscard]] bool off() const { return known() && value == 0; }
  [[nodiscard]] int whole() const { return static_cast<int>(std::clamp(value, -1e9, 1e9)); }
};

inline constexpr std::size_t class_count = 8;
using DscpMap = std::array<Setting, 64>;

struct Curve {
  Setting kmin;
  Setting kmax;
  Setting percent;
};

/// What one port does with one traffic class, with the maps to queues and priority groups followed.
struct ClassQos : Curve {
  Setting pfc;  ///< For the priority of the same number.
  Setting group;
  Setting queue;
  Setting paused_queue;  ///< The one that a pause frame of this priority stops.
  Setting headroom;
  Setting alpha;
  Setting xoff;  ///< A fixed threshold, in place of alpha.
  Setting ecn;
  Setting strict;
  Setting weight;
};

struct PortQos {
  std::string name;
  int line = 0;
  bool up = true;
  bool dangling = false;  ///< It names something that is not defined.
  Setting gbps;
  Setting metres;
  Setting mtu;
  Setting trusts_dscp;
  std::shared_ptr<const DscpMap> class_of_dscp;  ///< Null if not known.
  std::array<ClassQos, class_count> classes;
  Setting watchdog;
  Setting detection;
  Setting restoration;

  [[nodiscard]] Setting class_of(int dscp) const {
    return class_of_dscp ? class_of_dscp->at(static_cast<std::size_t>(dscp)) : Setting{};
  }
  [[nodiscard]] bool pauses() const {
    return std::ranges::any_of(classes, [](const ClassQos& one) { return one.pfc.on(); });
  }
};

/// A switch's QoS in no vendor's words. What its config does not tell is not known.
struct SwitchQos {
  struct Reference {
    std::string kind;
    std::string name;
    std::string port;  ///< Empty if no port makes it.
    int line = 0;
    bool defines_others = true;  ///< Otherwise the file may be a fragment.
  };

  std::vector<PortQos> ports;
  std::vector<Curve> curves;  ///< All that are defined, in use or not.
  std::vector<Reference> dangling;
  std::vector<int> bad_lines;  ///< With a value that is no number, or is out of its range.
  bool whole = true;           ///< A setting that is absent is not in another file.
  Setting shared_pool;         ///< What lossless traffic shares on its way in.
  Setting headroom_pool;
  Setting taken;         ///< The largest pool, and what ports own beside it.
  Setting pool_percent;  ///< The sum, where pools are shares of the buffer.
  Setting poll;          ///< The watchdog's interval.
};

/// No ports for a dialect without QoS.
SwitchQos qos_of(const SwitchConfig& config);

}  // namespace closwright::formats
