#pragma once

#include <map>
#include <vector>

#include "tenancy/verify/walk.hpp"

namespace closwright::tenancy::verify {

/// Holds what a routed fabric delivers against what is wished for.
class Judge {
 public:
  Judge(Forwarding& forwarding, const Wishes& wishes, Result& result);

  /// Throws TooIntricate.
  void run();

 private:
  /// Ports that a switch treats alike, with servers that have the same rights. Each can send what any can.
  struct Crowd {
    std::vector<PortId> ports;
    std::vector<Rule> admitted;
  };

  /// Where a crowd's answers to some addresses come out.
  struct Echo {
    Servers servers;
    std::map<ServerId, Parcel> examples;
  };

  [[nodiscard]] ServerId server_at(PortId port) const { return network_.ports[port].server; }
  [[nodiscard]] const Wishes::Kind& kind_of(const Crowd& crowd) const {
    return wishes_.of(server_at(crowd.ports.front()));
  }

  // leaks.cpp
  void find_leaks(const Crowd& crowd, const std::vector<Parcel>& arrived);
  void find_reflections(const Crowd& crowd, const std::vector<Parcel>& arrived);
  void find_relays(const Crowd& crowd, const std::vector<Parcel>& arrived);
  const Echo& echo(PortId port, Pattern addresses);
  Case* note_leak(Case::How how, const Crowd& crowd, Source at, const Parcel& first, ServerId victim);

  // gaps.cpp
  void find_gaps(const Crowd& crowd, const std::vector<Parcel>& arrived);
  void note_gap(PortId from, PortId to, Box packets);

  Forwarding& forwarding_;
  const Network& network_;
  const Wishes& wishes_;
  Result& result_;
  std::vector<Crowd> crowds_;
  std::vector<std::uint32_t> crowd_of_;        ///< By port.
  std::vector<std::vector<PortId>> ports_of_;  ///< By server.
  std::vector<std::uint32_t> component_of_;    ///< By device.
  std::map<std::pair<std::uint32_t, Pattern>, Echo> echoes_;
  std::vector<std::uint32_t> latest_;               ///< By port: its last parcel from the crowd at work.
  std::map<std::uint32_t, std::size_t> gap_cases_;  ///< For the crowd at work, by the receiver's.
};

}  // namespace closwright::tenancy::verify
