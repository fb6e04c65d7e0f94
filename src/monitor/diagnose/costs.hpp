#pragma once

#include <compare>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "monitor/alert.hpp"
#include "monitor/network.hpp"

namespace closwright::monitor {

/// A fault as the simulator takes it. Its figures are coarse, so that it stays the same from one diagnosis to
/// the next.
struct Effect {
  std::uint32_t fabric = 0;
  std::vector<cluster::PortId> links;  ///< One port of each.
  int speed_percent = 100;             ///< What is left of their speed, or of the GPU's; 0 for none.
  double loss = 0;
  cluster::GpuId gpu = none;

  [[nodiscard]] bool empty() const { return links.empty() && gpu == none; }
  auto operator<=>(const Effect&) const = default;
};

/// To the nearest 5%, and no less than that.
int coarse_percent(double share);

/// To the nearest half of a power of ten.
double coarse_loss(double share);

class Costs {
 public:
  explicit Costs(const Network& network) : network_(&network) {}

  /// Sets the alert's `costs` or `uncosted`. A new simulation takes one of `runs`.
  void price(const Effect& effect, Alert& alert, int& runs);

 private:
  struct Price {
    std::vector<Alert::Cost> costs;
    std::string refusal;
  };

  void prepare();
  [[nodiscard]] std::map<std::string, double> seconds_with(const Effect& effect) const;

  const Network* network_;
  std::mutex mutex_;
  bool prepared_ = false;
  std::string refusal_;
  std::map<std::string, double> seconds_;  ///< Of each job without a fault.
  std::map<Effect, Price> prices_;
};

}  // namespace closwright::monitor
