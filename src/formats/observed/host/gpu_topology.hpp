#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// Kinds "nvidia-smi-topo" and "nccl-topology": how the GPUs and NICs of one server are joined.
struct GpuTopology : Content {
  struct Device {
    /// "GPU0"; "mlx5_0", or "NIC0" without a legend; in NCCL's file, a PCI address for want of a name.
    std::string name;
    std::optional<int> numa;
    int pcie_lanes = 0;    ///< 0 if not told.
    double pcie_gt_s = 0;  ///< The same.
    std::optional<bool> gpu_direct;
  };

  std::vector<Device> gpus;
  std::vector<Device> nics;
  /// By GPU, its way to each GPU and to each NIC as nvidia-smi names it: X, NV18, PIX, PXB, PHB, NODE or SYS.
  /// For NCCL's file these follow from the tree, with PXB for any way through bridges alone but a single one.
  std::vector<std::vector<std::string>> to_gpus;
  std::vector<std::vector<std::string>> to_nics;
};

}  // namespace closwright::formats
