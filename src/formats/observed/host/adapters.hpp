#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/ipv4.hpp"
#include "base/units.hpp"
#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// By the names that the file gives them.
using NamedCounts = std::map<std::string, std::uint64_t, std::less<>>;

struct AdapterPort {
  int number = 1;
  int line = 0;
  std::string state;               ///< In lower case: "active", "down", "init".
  std::string physical_state;      ///< In lower case: "linkup", "polling", "disabled".
  std::string link_layer;          ///< "InfiniBand" or "Ethernet".
  std::optional<base::Rate> rate;  ///< A port that is down has one too.
  int lanes = 0;                   ///< 0 if not told.
  int lid = 0;
  std::uint64_t guid = 0;
  /// From sysfs: counters/, counters_ext/ and hw_counters/. The data counters count words of 4 bytes.
  NamedCounts counters;
  std::optional<int> traffic_class;  ///< From sysfs: what the driver forces on all RoCE traffic.

  [[nodiscard]] bool active() const { return state == "active"; }
};

struct Adapter {
  std::string name;  ///< "mlx5_0".
  std::string type;  ///< "MT4129".
  std::string firmware;
  std::string board;
  std::uint64_t guid = 0;
  std::vector<AdapterPort> ports;
  std::vector<std::string> interfaces;  ///< From sysfs: "eth2".
  /// From sysfs: its PCIe link as it is, and at its best. 0 if not told.
  int pcie_lanes = 0;
  int pcie_most_lanes = 0;
  double pcie_gt_s = 0;
  double pcie_most_gt_s = 0;
};

/// Kinds "ibstat" and "sysfs": the RDMA devices of one server.
struct Adapters : Content {
  std::vector<Adapter> adapters;
  std::map<std::string, int, std::less<>> mtus;  ///< From sysfs, by interface.
};

/// Kind "ethtool-statistics".
struct InterfaceCounters : Content {
  std::string interface;  ///< Empty if neither the command nor the file's name tells.
  NamedCounts counters;
};

struct Gid {
  std::string device;
  int port = 1;
  int index = 0;
  std::string gid;
  std::optional<base::Ipv4> ipv4;
  int roce_version = 0;   ///< 1 on InfiniBand too.
  std::string interface;  ///< Empty on InfiniBand.
  int line = 0;
};

/// Kind "show-gids".
struct GidTable : Content {
  std::vector<Gid> gids;
};

}  // namespace closwright::formats
