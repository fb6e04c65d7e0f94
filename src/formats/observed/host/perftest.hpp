#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ipv4.hpp"
#include "base/units.hpp"
#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// One run of ib_write_bw, ib_read_lat or the like, as one of its ends printed it.
struct PerftestRun {
  /// perftest prints addresses alone. A name comes from the prompt or the command.
  struct End {
    std::string host;    ///< A name, or an address of any interface.
    std::string device;  ///< "mlx5_0". Only the local end's is printed.
    int lid = 0;
    std::optional<base::Ipv4> address;  ///< From its GID.
  };
  struct Row {
    base::Bytes size = 0;
    std::optional<double> gbps;        ///< The average; of both directions together if `bidirectional`.
    std::optional<double> latency_us;  ///< The typical one, or else the average.
  };

  int line = 0;
  std::string verb;  ///< "write", "read", "send" or "atomic"; empty without the heading.
  bool bidirectional = false;
  bool gpu_memory = false;
  int queue_pairs = 1;
  std::optional<int> mtu;
  std::optional<int> gid_index;
  std::string link_layer;  ///< "IB" or "Ethernet".
  End local;
  End remote;
  std::vector<Row> rows;  ///< Empty if the run failed.

  /// The best average of any size, for one direction.
  [[nodiscard]] std::optional<double> best_gbps() const;
};

/// Kind "perftest".
struct Perftest : Content {
  std::vector<PerftestRun> runs;
};

}  // namespace closwright::formats
