#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// The light of a module in one direction, and the module's own thresholds. mlxlink prints one pair of
/// those, which is taken for the alarms.
struct OpticalPower {
  static constexpr double dark_dbm = -40;  ///< The least that a module can report: 0.1 µW.

  std::vector<double> lanes_dbm;  ///< Empty for copper.
  std::optional<double> low_alarm_dbm;
  std::optional<double> low_warning_dbm;
  std::optional<double> high_warning_dbm;
  std::optional<double> high_alarm_dbm;
};

/// One port's module or cable. What the tool did not print is empty.
struct Module {
  std::string port;  ///< An interface, a device or a PCI address, as the command or the file's name has it.
  int line = 0;
  std::string vendor;
  std::string part;
  std::string serial;
  std::string firmware;
  std::optional<double> temperature_c;
  bool copper = false;
  OpticalPower rx;
  OpticalPower tx;

  // From mlxlink alone.
  std::string cage;   ///< The port that -p names: "17/1".
  std::string state;  ///< "Active".
  std::string speed;  ///< "IB-NDR", "400G".
  int lanes = 0;
  std::string adapter_firmware;
  std::string recommendation;
  std::optional<double> raw_ber;        ///< Before forward error correction.
  std::optional<double> effective_ber;  ///< After it. mlxlink's "15E-255" is 0 here.
  std::optional<double> symbol_ber;
  std::optional<double> minutes_counted;
  std::optional<std::uint64_t> effective_errors;
  std::optional<std::uint64_t> link_downs;
};

/// Kinds "mlxlink" and "ethtool-module".
struct Optics : Content {
  std::vector<Module> modules;
};

}  // namespace closwright::formats
