#pragma once

#include <algorithm>

#include "monitor/drill/trouble.hpp"

namespace closwright::monitor::drill {

/// Chooses a fault's place and size, and simulates it.
class Maker {
 public:
  Maker(const Stage& stage, const Field& field, const Regime& healthy, const Options& options)
      : stage_(stage),
        field_(field),
        healthy_(healthy),
        options_(options),
        random_(options.seed, "drill fault"),
        allowed_(field.ports_at(options.at)),
        setting_{.jobs = stage.jobs} {
    trouble_.kind = options.kind;
    random_.shuffle(allowed_);
  }

  Trouble make() &&;

 private:
  [[noreturn]] void refuse(const std::string& why) const;
  [[nodiscard]] bool busy(PortId port) const;

  /// A port that suits, into which traffic comes if there is one.
  template <class Suits>
  PortId pick(const char* what, const Suits& suits) const {
    auto found = std::ranges::find_if(allowed_,
                                      [&](PortId port) { return suits(port) && busy(stage_.reverse(port)); });
    if (found == allowed_.end()) found = std::ranges::find_if(allowed_, suits);
    if (found == allowed_.end()) refuse(std::string("it needs ") + what);
    return *found;
  }

  PortId pick_nic() const {
    return pick("a server's NIC", [&](PortId port) { return stage_.of_nic(port); });
  }
  PortId pick_any() const {
    return pick("a link", [](PortId /*port*/) { return true; });
  }

  [[nodiscard]] std::string name(PortId port) const {
    return field_.ports[port].device + " " + field_.ports[port].port;
  }
  [[nodiscard]] std::string link_name() const;
  void blame_links();

  void run(std::optional<description::Fault> fault = {});

  /// Lets the transfers for which `fills` holds fill the buffers on their way, before the others start.
  template <class Fills>
  void fill_first(const Fills& fills) {
    const base::Bytes buffer = stage_.spec.switch_model.buffer;
    setting_.lead = base::wire_time(4 * buffer, stage_.fabric.endpoints.front().speed);
    for (Job& job : setting_.jobs) {
      for (workload::Transfer& transfer : job.transfers) {
        if (fills(job, transfer)) {
          transfer.bytes = 4 * buffer;
        } else {
          transfer.start = setting_.lead;
        }
      }
    }
  }

  void take_described();
  void storm();
  void deadlock();

  void take_link(PortId port) { trouble_.ports = {port, stage_.reverse(port)}; }

  void cut();
  void slow_link();
  void loss();
  void imbalance();
  void incast();
  void slow_job();

  const Stage& stage_;
  const Field& field_;
  const Regime& healthy_;
  const Options& options_;
  base::Random random_;
  std::vector<PortId> allowed_;
  Setting setting_;
  Trouble trouble_;
};

}  // namespace closwright::monitor::drill
