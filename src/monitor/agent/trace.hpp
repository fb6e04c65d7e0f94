#pragma once

#include <string>
#include <vector>

#include "base/ipv4.hpp"

namespace closwright::monitor {

/// What is known of one direction of a flow's path, and when to ask again. Hops count from 1, and time is in
/// rounds of probes. A hop that stops answering is kept, since that is when it is needed.
class Trace {
 public:
  static constexpr int most_hops = 32;

  struct Due {
    std::int64_t round = 0;
    int hop = 0;
  };

  /// The hop that is next. A flow that loses probes is traced more often.
  [[nodiscard]] Due next(bool lossy) const;

  void asked(int hop, std::int64_t round);
  void heard(int hop, base::Ipv4 address);

  /// How many switches a probe has just passed.
  void measured(int switches);

  [[nodiscard]] std::vector<std::string> hops() const;

 private:
  struct Hop {
    base::Ipv4 address = 0;
    std::int64_t asked = 0;
    unsigned unanswered = 0;
  };

  std::vector<Hop> hops_ = std::vector<Hop>(5);  ///< As in a tree of three tiers, until it is measured.
  bool measured_ = false;
};

}  // namespace closwright::monitor
