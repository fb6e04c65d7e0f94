#include "workload/job_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace closwright::workload {

void JobBuilder::fail(const base::Location& where, std::string_view cause, std::string_view remedy) const {
  throw base::InputError(where, fmt::format("jobs.{}: {}", spec.name, cause), remedy);
}

void JobBuilder::expect_transfers(double count, const base::Location& where) const {
  const double total = count + static_cast<double>(program.transfers.size());
  if (total <= base::limits::transfers) return;
  fail(
      where,
      fmt::format("this makes {} flows, and the limit is {}",
                  base::grouped(std::llround(std::min(total, 1e18))), base::grouped(base::limits::transfers)),
      "Give the job fewer GPUs, or less time.");
}

void JobBuilder::require_two_ranks(const base::Location& where) const {
  if (ranks.size() < 2) fail(where, "it has one GPU, and needs two or more", "Give it more GPUs.");
}

Transfer& JobBuilder::add_transfer(cluster::GpuId src, cluster::GpuId dst, base::Bytes bytes) const {
  return program.transfers.emplace_back(Transfer{.src = src,
                                                 .dst = dst,
                                                 .bytes = bytes,
                                                 .destination_port = description::roce_udp_port,
                                                 .priority = static_cast<std::uint8_t>(spec.priority)});
}

JunctionId JobBuilder::add_junctions(std::size_t count) const {
  return std::exchange(program.junctions, program.junctions + count);
}

ExchangeId JobBuilder::close_exchange(std::int64_t rounds, bool lockstep) const {
  const TransferId first = program.exchanges.empty() ? 0 : program.exchanges.back().transfers.end;
  const auto end = static_cast<TransferId>(program.transfers.size());
  base::ensure(end > first && rounds > 0 && rounds < none, "an exchange is empty or endless");
  program.exchanges.push_back({job_id(), {first, end}, static_cast<std::uint32_t>(rounds), lockstep});
  return static_cast<ExchangeId>(program.exchanges.size() - 1);
}

OperationId JobBuilder::add(Operation operation) const {
  operation.job = job_id();
  program.operations.push_back(std::move(operation));
  return static_cast<OperationId>(program.operations.size() - 1);
}

OperationId JobBuilder::compute(std::span<const cluster::GpuId> gpus, Operation operation) {
  std::vector<Slowdown> slowdowns;
  for (const description::Fault& fault : description.faults) {
    const bool slows_one = fault.kind == description::Fault::Kind::slow_gpu &&
                           std::ranges::count(gpus, static_cast<cluster::GpuId>(fault.gpu.value_or(-1))) > 0;
    if (slows_one)
      slowdowns.push_back(
          {fault.at, fault.until, fault.factor, static_cast<cluster::GpuId>(fault.gpu.value_or(0))});
  }
  if (!slowdowns.empty()) {
    operation.slowdowns = static_cast<std::uint32_t>(program.slowdowns.size());
    program.slowdowns.push_back(std::move(slowdowns));
  }
  if (!is_computation(operation.activity)) operation.activity = Activity::compute;
  return add(std::move(operation));
}

std::uint32_t JobBuilder::fold(const Breakdown& communication) const {
  program.folded.push_back(communication);
  return static_cast<std::uint32_t>(program.folded.size() - 1);
}

void JobBuilder::expect_operations(double count, const base::Location& where) const {
  const double total = count + static_cast<double>(program.operations.size());
  if (total <= base::limits::operations) return;
  fail(where,
       fmt::format("this makes {} operations, and the limit is {}",
                   base::grouped(std::llround(std::min(total, 1e18))),
                   base::grouped(base::limits::operations)),
       "Give the job fewer GPUs, or fewer steps.");
}

void JobBuilder::assume(const std::string& assumption) const {
  if (std::ranges::count(program.assumptions, assumption) == 0) program.assumptions.push_back(assumption);
}

}  // namespace closwright::workload
