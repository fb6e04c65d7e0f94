#pragma once

#include <map>
#include <vector>

#include "tenancy/verify/network.hpp"

namespace closwright::tenancy::verify {

/// The eBGP sessions between switches that a cable joins, and how routes spread over them.
class Bgp {
 public:
  /// A session for IPv4, from one switch's side.
  struct Session {
    PortId port = 0;
    PortId peer_port = 0;
    std::uint32_t peer = 0;
    const Mention* map_out = nullptr;      ///< Its own,
    const Mention* peer_map_in = nullptr;  ///< and the peer's. Null if it lets all pass.
  };

  /// Where one prefix is known. Every shortest AS path counts, however many a switch would use.
  struct Spread {
    std::vector<bool> learnt;   ///< By device.
    std::vector<bool> forward;  ///< By port: whether it is a next hop.
  };

  Bgp(const Network& network, Doubts& doubts);

  [[nodiscard]] const std::vector<Session>& sessions(std::uint32_t device) const { return sessions_[device]; }

  /// For each device, a number that all share whom its EVPN routes get to.
  [[nodiscard]] const std::vector<std::uint32_t>& islands() const { return islands_; }

  const Spread& spread(Prefix prefix, const std::vector<std::uint32_t>& origins);

 private:
  const Network& network_;
  std::vector<std::vector<Session>> sessions_;
  std::vector<std::uint32_t> islands_;
  bool has_policies_ = false;
  std::map<std::pair<Prefix, std::vector<std::uint32_t>>, Spread> spreads_;
};

}  // namespace closwright::tenancy::verify
