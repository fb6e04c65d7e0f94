#pragma once

#include <vector>

#include "flow/network.hpp"

namespace closwright::flow {

/// Transfers that keep one pace, and so are one flow to the solver however many they are and however often
/// they repeat: a whole collective, or a single free flow. Its rate is in rounds a second times `unit`, which
/// gives each of its transfers the weight of a flow of its own.
struct Stream {
  cluster::IdRange transfers;
  std::size_t first_use = 0;
  std::uint32_t uses = 0;  ///< 0 if one of its transfers has no path.
  std::uint32_t timed = 0;
  double unit = 0;     ///< The bytes of its largest message on the fabric, or of any if it has none there.
  double ceiling = 0;  ///< The rate that its latencies allow.
  base::Bytes payload = 0;  ///< That crosses the fabric in one round.
  base::Time arrival{};     ///< From the end of sending.
  base::Time finish{};
  base::Time message_latency{};
};

struct Streams {
  Streams(const workload::Program& program, Network& network);

  [[nodiscard]] std::span<const Use> uses_of(const Stream& stream) const {
    return std::span(uses).subspan(stream.first_use, stream.uses);
  }

  std::vector<Stream> all;
  std::vector<cluster::IdRange> by_exchange;
  std::vector<Use> uses;
};

}  // namespace closwright::flow
