#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "workload/program.hpp"

namespace closwright::workload::inference {

/// Its times count from the job's start.
struct Request {
  double arrival_s = 0;
  int prompt = 0;
  int output = 0;
  std::size_t group = 0;        ///< Within its decode instance.
  OperationId transfer = none;  ///< Of its KV cache.
  double first_token_s = 0;     ///< When that cache has arrived.
  double last_token_s = 0;
};

/// One token for every running request. The fullest group sets its pace.
struct Step {
  double start_s = 0;
  int batch = 0;
  double context = 0;                 ///< Of the group with the most cached tokens, spread over `batch`.
  const Request* woken_by = nullptr;  ///< If the instance was idle before it.
};

/// Continuous batching on one decode instance: before each step, a group admits the requests whose caches
/// have arrived, in that order, up to `max_batch`. `run` gives a step's seconds. Sets each `last_token_s`.
void decode(std::span<Request> requests, int max_batch, const std::function<double(const Step&)>& run);

}  // namespace closwright::workload::inference
