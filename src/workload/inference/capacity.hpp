#pragma once

#include <span>
#include <vector>

#include "workload/inference/instance.hpp"

namespace closwright::workload::inference {

/// What each GPU of a group of `tp` holds of the KV cache of `tokens`.
double cache_bytes(const Inference& inference, int tp, double tokens);

/// The job's `max_batch`, or as many of the longest requests as fit in memory; at least 1.
int batch_limit(const Inference& inference, const Instance& instance);

/// How long the cache of a prompt takes from one group to another, if nothing else is sent.
double transfer_seconds(const Inference& inference, double prompt, std::span<const cluster::GpuId> from,
                        std::span<const cluster::GpuId> to, const JobBuilder& builder);

/// Reports pools that lack the memory or the speed for the requests, and returns both as figures.
std::vector<Figure> check_capacity(const Inference& inference, std::span<const Instance> prefill,
                                   std::span<const Instance> decode, const JobBuilder& builder);

}  // namespace closwright::workload::inference
