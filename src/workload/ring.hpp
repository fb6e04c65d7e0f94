#pragma once

#include <vector>

#include "workload/islands.hpp"
#include "workload/job_builder.hpp"

namespace closwright::workload {

enum class RingForm : std::uint8_t {
  closed,  ///< Each rank passes on what it got in the round before.
  chain    ///< The first rank starts, and each passes on a message as soon as it has it.
};

/// Adds the transfers of one channel's ring, as NCCL lays it out. It enters each island at the GPU beside
/// the channel's NIC, visits the others over NVLink, and returns to that GPU to leave on the same rail.
void add_ring(const JobBuilder& builder, const std::vector<Island>& islands, std::size_t channel,
              base::Bytes message, RingForm form);

}  // namespace closwright::workload
