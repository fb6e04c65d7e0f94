#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/platform.hpp"
#include "config/target.hpp"

/// What SONiC and Cumulus Linux have in common: how simulated settings are fitted to a chip.
namespace closwright::config {

/// One switch that is being written.
struct Fitting {
  const Fabric& fabric;
  const Switch& device;
  Output& output;
  const Platform& platform = platform_of(*device.model);

  void report(const char* code, base::Severity severity, const std::string& message,
              const std::string& remedy) const;
  void cannot(const std::string& setting, const std::string& remedy,
              base::Severity severity = base::Severity::warning) const;

  /// Reports a setting that is written more than a tenth off.
  void rounded(std::string_view setting, double wanted, double written, std::string_view unit = "") const;

  /// The nearest power of two between two exponents, as its exponent.
  [[nodiscard]] int exponent(std::string_view setting, double alpha, int least, int most) const;

  [[nodiscard]] int marking_percent(double pmax) const;
  [[nodiscard]] int mtu() const;
  [[nodiscard]] int paths(int most) const;

  /// The whole cells that `bytes` of full packets take.
  [[nodiscard]] base::Bytes in_cells(base::Bytes bytes) const;

  [[nodiscard]] std::vector<int> lossless() const;

  /// Reports the settings that neither system has a word for. `adaptive`: the target writes adaptive routing.
  void report_unexpressed(bool adaptive) const;
};

/// What a Spectrum chip's pipeline holds of a port, on top of its headroom.
base::Bytes spectrum_pipeline(int lanes);

/// Whole metres, and at least one.
int metres_of(const SwitchPort& port);

/// "peer:port", with nothing in it that needs quoting.
std::string far_end(const SwitchPort& port);

/// "3,4".
std::string with_commas(const std::vector<int>& numbers);

/// The digits that `text` is made of, if they are few.
std::optional<int> small_number(std::string_view text);

/// Such a rule takes two entries in a chip: one for ACK and one for RST.
inline bool matches_flags(const Rule& rule) {
  return rule.reply && rule.ports.protocol == description::IpProtocol::tcp;
}

}  // namespace closwright::config
