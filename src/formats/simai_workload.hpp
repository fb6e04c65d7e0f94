#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/units.hpp"

/// The workload files that AICB writes for SimAI: a header, a count, and a row for each layer.
namespace closwright::formats {

struct SimaiPhase {
  enum class Op : std::uint8_t { none, all_reduce, all_gather, reduce_scatter, all_to_all };
  enum class Suffix : std::uint8_t { none, ep, dp_ep };

  base::Time compute{};
  Op op = Op::none;
  Suffix suffix = Suffix::none;
  base::Bytes bytes = 0;
};

struct SimaiLayer {
  SimaiPhase forward;
  SimaiPhase input_gradient;
  SimaiPhase weight_gradient;
  base::Time update{};  ///< After each collective.
};

struct SimaiWorkload {
  std::string file;
  int header_line = 1;
  int tp = 0;  ///< 0 stands for all GPUs.
  int ep = 1;
  int pp = 1;
  int vpp = 1;
  int ga = 1;
  std::optional<int> gpus;
  base::Bytes pp_bytes = 0;
  std::set<std::size_t> checkpoints;
  std::set<std::size_t> recomputing;  ///< Layers whose backward pass first runs forward from a checkpoint.
  std::vector<SimaiLayer> layers;
  std::vector<std::string> unread;  ///< Unknown words of the header, and rows beyond the count.
};

/// Whether a file starts like one. It may still be faulty.
bool is_simai_workload(const std::filesystem::path& path);

SimaiWorkload read_simai_workload(const std::filesystem::path& path);

}  // namespace closwright::formats
