#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/units.hpp"

/// The section `acceptance`. docs/keys.md says what each member means. What is empty is not judged.
namespace closwright::description {

inline constexpr std::array<std::string_view, 8> error_counter_names{
    "link_flaps",    "link_recoveries",  "symbol_errors",   "receive_errors",
    "remote_errors", "integrity_errors", "buffer_overruns", "transmit_discards"};

struct Acceptance {
  struct Bandwidth {
    double share = 0;  ///< Of the line rate; 0 if `rate` is given.
    base::Rate rate;
  };
  struct Firmware {
    std::vector<std::string> adapters;
    std::vector<std::string> switches;
    std::vector<std::string> modules;
  };
  struct Range {
    std::optional<double> min;
    std::optional<double> max;
  };

  base::Location where;
  std::vector<std::string> hosts;
  std::vector<std::string> switches;
  std::vector<std::string> fabrics;

  bool full_speed = false;
  std::optional<Bandwidth> min_bandwidth;
  std::optional<base::Time> max_latency;
  bool test_trunks = true;
  Firmware firmware;
  std::vector<std::pair<std::size_t, std::int64_t>> max_increase;  ///< By place in `error_counter_names`.
  std::optional<double> max_raw_ber;
  std::optional<double> max_effective_ber;
  Range rx_power_dbm;
  Range tx_power_dbm;
  std::optional<base::Time> min_burn_in;
};

}  // namespace closwright::description
