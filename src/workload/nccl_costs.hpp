#pragma once

#include <optional>

#include "base/units.hpp"
#include "description/nccl.hpp"

/// What a collective costs on an idle, non-blocking fabric, in closed form.
namespace closwright::workload {

/// How one collective is run.
struct Choice {
  description::Algorithm algorithm = description::Algorithm::ring;
  description::Protocol protocol =
      description::Protocol::automatic;  ///< `automatic`: no library, no overhead.
};

/// A communicator, as far as costs depend on it. Rates are payload bytes a second, and times are seconds.
struct GroupShape {
  double ranks = 1;
  double islands = 1;
  double per_island = 1;
  double rails = 1;  ///< That carry a channel.
  double channels = 1;
  double nic_rate = 0;
  double nic_latency = 0;  ///< From GPU to GPU under one leaf.
  double nvlink_rate = 0;
  double nvlink_latency = 0;
  std::optional<double> nvls;
};

/// The largest message of a tree or a broadcast. It is small, so that the engines' pipelines fill at once and
/// the time to fill NCCL's is counted only in `library_cost`.
inline constexpr base::Bytes pipeline_piece = base::Bytes{64} << 10;

struct Cost {
  double streaming = 0;  ///< The part that grows with the size.
  double latency = 0;
  [[nodiscard]] double total() const { return streaming + latency; }
};

/// What the transfers alone take, and so what an engine will find.
Cost transfer_cost(const GroupShape& group, description::CollectiveOp op, double size,
                   description::Algorithm algorithm);

/// What NCCL takes.
Cost library_cost(const GroupShape& group, description::CollectiveOp op, double size, Choice choice);

/// What NCCL adds to one send.
double send_overhead(bool inside);

/// As nccl-tests defines it: bus bandwidth over algorithm bandwidth.
double bus_factor(description::CollectiveOp op, std::size_t ranks);

}  // namespace closwright::workload
