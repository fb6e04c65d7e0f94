#pragma once

#include <chrono>
#include <map>
#include <memory>

#include "monitor/agent/kernel.hpp"
#include "monitor/agent/source.hpp"

namespace closwright::monitor {

struct NicSettings {
  std::string host;
  std::filesystem::path sysfs = "/sys";
  std::vector<std::string> interfaces;  ///< Read besides the RDMA devices.
  Log log;
  std::function<std::chrono::nanoseconds()> clock = [] {
    return std::chrono::steady_clock::now().time_since_epoch();
  };
  std::function<Statistics(const std::string&)> ethtool = ethtool_statistics;
};

class NicPort;

/// The counters of this host's NICs. Devices may come and go.
class Nics final : public Source {
 public:
  /// Takes the values that the first report starts from.
  Nics(NicSettings settings, Millis now);
  Nics(const Nics&) = delete;
  Nics& operator=(const Nics&) = delete;
  ~Nics() override;

  /// Reads the byte counters alone, since each read may be a call to the firmware.
  void sample();

  /// Reads the others. Bytes count up to the last sample.
  void report(Millis until, Batch& batch) override;

  [[nodiscard]] bool empty() const { return ports_.empty(); }

 private:
  void discover();

  NicSettings settings_;
  std::map<std::filesystem::path, std::unique_ptr<NicPort>> ports_;
};

}  // namespace closwright::monitor
