#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "formats/observed/observation.hpp"

namespace closwright::formats {

struct NcclVariable {
  std::string name;
  std::string value;
  std::string host;  ///< Of the NCCL INFO line that echoed it; otherwise empty.
  int line = 0;
};

/// The last value of a variable, or null.
const std::string* value_of(const std::vector<NcclVariable>& variables, std::string_view name);

/// Kind "nccl-variables", and the base of logs.
struct NcclVariables : Content {
  std::vector<NcclVariable> variables;  ///< In the file's order. What ranks repeat stands once for a host.
};

/// What the NCCL INFO lines of one host tell.
struct NcclHost {
  std::string network;            ///< "IB", "Socket", "AWS Libfabric".
  std::vector<std::string> hcas;  ///< Those that NCCL found, in its own order: "mlx5_0".
  std::set<int> used;             ///< The numbers, in that order, of those that channels use.
  int direct = 0;                 ///< Connections with GPUDirect RDMA.
  int staged = 0;                 ///< Those without.
  bool gpu_direct_refused = false;
  bool nvls_refused = false;
};

/// One run of an nccl-tests program.
struct NcclTest {
  struct Rank {
    int rank = 0;
    int group = 0;
    std::string host;
    int device = 0;
    std::string bus;
    std::string gpu;
  };
  /// Out of place, but for `wrong`, which is that of both halves.
  struct Row {
    base::Bytes size = 0;
    base::Bytes count = 0;
    std::string type;
    double time_us = 0;
    double algbw_gbyte_s = 0;
    double busbw_gbyte_s = 0;
    double wrong = 0;
    int line = 0;
  };

  int line = 0;
  /// As the programs are named: "all_reduce", "alltoall". Empty if neither the log nor its table tells.
  std::string collective;
  bool named = false;  ///< Otherwise `collective` follows from the table.
  std::vector<Rank> ranks;
  int rank_count = 0;  ///< Of all groups. Without Rank lines it follows from the table, or is 0.
  std::vector<Row> rows;
  bool validated = false;
  std::optional<double> out_of_bounds;  ///< Absent if the log ends early.
  std::optional<double> average_busbw_gbyte_s;
  std::map<std::string, NcclHost> hosts;
  std::vector<NcclVariable> variables;
  std::vector<Observation::Unread> failures;  ///< The first lines that report one.
  std::vector<Observation::Unread> warnings;  ///< The first NCCL WARN lines.
};

/// Kind "nccl-tests", and "nccl-log" for another program's NCCL INFO lines, which make one test without rows.
struct NcclLog : NcclVariables {
  std::vector<NcclTest> tests;
};

}  // namespace closwright::formats
