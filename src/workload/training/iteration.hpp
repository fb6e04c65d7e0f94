#pragma once

#include "workload/training/compute.hpp"

namespace closwright::workload::training {

/// Adds the operations of one iteration: from gathering the weights to the optimizer's step.
void add_iteration(JobBuilder& builder, const Layout& layout, const ComputeTimes& times);

}  // namespace closwright::workload::training
