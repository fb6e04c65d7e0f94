#pragma once

#include <map>
#include <random>
#include <unordered_map>

#include "monitor/agent/probe_socket.hpp"
#include "monitor/agent/source.hpp"
#include "monitor/agent/trace.hpp"
#include "monitor/probes/plan.hpp"

namespace closwright::monitor {

/// Sends one NIC's probes, traces their paths, and answers those of others.
class NicProber {
 public:
  explicit NicProber(ProbingNic nic);

  /// Opens the sockets that are not open yet, and says why if it cannot.
  void open(const Log& log);

  /// The one that answers, then one for each source port.
  [[nodiscard]] const std::vector<ProbeSocket>& sockets() const { return sockets_; }

  /// One probe on each flow, and at most one step of a trace in each direction. They count for the span that
  /// begins at `from`.
  void send_round(Millis from);

  void receive(std::size_t socket, bool complaints);

  /// What has no answer by now is lost.
  void close(Span span, std::vector<Probe>& probes);

 private:
  struct Tally {
    int sent = 0;
    std::vector<double> rtt_us;
  };
  struct Flow {
    std::size_t socket = 0;
    std::size_t target = 0;
    std::array<Trace, 2> traces;  ///< There and back.
    std::map<Millis, Tally> tallies;
    bool lossy = false;
  };
  struct Sent {
    std::size_t flow = 0;
    Millis from = 0;
    std::int64_t at_ns = 0;
  };
  struct Asked {
    std::size_t flow = 0;
    ProbeMessage message;
  };

  [[nodiscard]] UdpAddress target_of(const Flow& flow) const {
    return {nic_.targets[flow.target].address, probe_port};
  }
  void trace(std::size_t direction);
  void answer(const ProbeSocket::Arrival& arrival, bool complaint);
  void take(std::size_t socket, const ProbeSocket::Arrival& arrival, bool complaint);

  ProbingNic nic_;
  std::vector<ProbeSocket> sockets_;
  std::vector<Flow> flows_;
  std::unordered_map<std::uint64_t, Sent> sent_;  ///< By token.
  std::array<std::optional<Asked>, 2> asked_;
  std::map<UdpAddress, ProbeMessage> traced_for_;  ///< The traces that others have asked for.
  std::int64_t round_ = 0;
  std::uint64_t token_ = std::uint64_t{std::random_device()()} << 32U;
  std::string problem_;
};

}  // namespace closwright::monitor
