#include "workload/inference/latencies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/distribution.hpp"
#include "base/text.hpp"

namespace closwright::workload::inference {
namespace {

using base::to_seconds;

double step_seconds(const Decoder& decoder, const Step& step, const Timing& timing) {
  const auto span_of = [&](const Probe& probe) { return timing.operations[probe.pass.computation]; };
  const auto later = std::ranges::partition_point(decoder.probes, [&](const Probe& probe) {
    return to_seconds(span_of(probe).ready - timing.start) <= step.start_s;
  });
  const Probe& probe = later == decoder.probes.begin() ? *later : *std::prev(later);
  const Span local = span_of(probe);
  base::Time end = local.end;
  for (const Wait& last : probe.pass.ends) end = std::max(end, timing.operations[last.operation].end);

  const Traffic& traffic = decoder.traffic_of(step.batch);
  const double local_s = decoder.roofline.decode_seconds(step.batch, step.context) + traffic.nvlink_s;
  const double fabric_stretch = probe.fabric_s > 0 ? to_seconds(end - local.end) / probe.fabric_s : 1;
  return (local_s * to_seconds(local.end - local.ready) / probe.local_s) +
         (traffic.fabric_s * fabric_stretch);
}

void add_spread(std::vector<Figure>& figures, const std::string& key, const std::string& label,
                const base::Distribution& times) {
  const std::vector<base::Time> at = times.quantiles({0.5, 0.99});
  const auto add = [&](const char* name, base::Time time, bool shown) {
    figures.push_back(
        {key + "." + name, to_seconds(time) * 1e3, shown ? label + ", " + name : "", base::show(time)});
  };
  add("mean", times.mean(), false);
  add("p50", at[0], true);
  add("p99", at[1], true);
  add("max", times.max(), false);
}

struct Tally {
  base::Distribution first_token;
  base::Distribution per_token;
  base::Distribution transfer;
  double tokens = 0;
  double end_s = 0;

  void add(const Request& request, const Span& cache) {
    first_token.add(base::from_seconds(request.first_token_s - request.arrival_s));
    per_token.add(base::from_seconds((request.last_token_s - request.first_token_s) / (request.output - 1)));
    transfer.add(cache.end - cache.ready);
    tokens += request.output;
    end_s = std::max(end_s, request.last_token_s);
  }
};

}  // namespace

std::vector<Figure> latencies(std::span<const Decoder> decoders, std::int64_t gpus, const Timing& timing) {
  Tally tally;
  for (const Decoder& decoder : decoders) {
    std::vector<Request> requests = decoder.requests;
    for (Request& request : requests)
      request.first_token_s = to_seconds(timing.operations[request.transfer].end - timing.start);
    decode(requests, decoder.max_batch(),
           [&](const Step& step) { return step_seconds(decoder, step, timing); });
    for (const Request& request : requests) tally.add(request, timing.operations[request.transfer]);
  }
  std::vector<Figure> figures;
  add_spread(figures, "ttft_ms", "time to first token", tally.first_token);
  add_spread(figures, "tpot_ms", "time per output token", tally.per_token);
  add_spread(figures, "kv_transfer_ms", "KV transfer", tally.transfer);
  const double tokens_per_s = tally.tokens / tally.end_s;
  figures.push_back({"output_tokens_per_s", tokens_per_s, "output",
                     base::grouped(std::llround(tokens_per_s)) + " tokens/s"});
  figures.push_back({"output_tokens_per_gpu_s", tokens_per_s / static_cast<double>(gpus)});
  figures.push_back({"requests_per_s", static_cast<double>(tally.first_token.count()) / tally.end_s});
  return figures;
}

}  // namespace closwright::workload::inference
