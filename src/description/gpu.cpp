#include "base/quantity.hpp"
#include "description/catalogue.hpp"
#include "description/declarations.hpp"

namespace closwright::description {
namespace {

/// Memory is faster than the fastest link that a description may have.
Type<base::Rate> memory_bandwidth_type() {
  const auto parse = [](const std::string& text) {
    return base::parse_rate(text, base::gbps(1), base::gbps(8'000'000));
  };
  return {[parse](const Value& value) { return types::parsed(value, "a rate", parse); }, types::rate().shape};
}

}  // namespace

Type<Gpu> gpu_type() {
  const Type<double> tflops = types::number(0.1, 1e6);
  const Type<double> share = types::number(0.01, 1);
  return Record<Gpu>()
      .short_form("model")
      .expand(from_catalogue("gpus.yaml"))
      .key("model", &Gpu::model, catalogue_name("gpus.yaml"), derived(),
           "A GPU of the catalogue. Keys beside it override it.")
      .key("bf16_tflops", &Gpu::bf16_tflops, tflops, required(), "Peak TFLOP/s in BF16, without sparsity.")
      .key("fp8_tflops", &Gpu::fp8_tflops, tflops, derived("no FP8"), "The same in FP8.")
      .key("memory", &Gpu::memory, types::size(1), required(), "Its memory, such as 80GiB.")
      .key("memory_bandwidth", &Gpu::memory_bandwidth, memory_bandwidth_type(), required(),
           "The peak speed of that memory, such as 3350GB/s.")
      .key("matmul_efficiency", &Gpu::matmul_efficiency, share, preset("0.7"),
           "The share of the peak that a large matrix product sustains.")
      .key("attention_efficiency", &Gpu::attention_efficiency, share, preset("0.5"),
           "The same for fused attention.")
      .key("memory_efficiency", &Gpu::memory_efficiency, share, preset("0.7"),
           "The share of the memory's speed that a kernel reaches.")
      .key("overlap_efficiency", &Gpu::overlap_efficiency, share, preset("0.7"),
           "The share of its speed that computation keeps while a collective runs beside it.")
      .key("kernel_latency", &Gpu::kernel_latency, types::time({}, base::limits::link_delay), preset("5us"),
           "What each kernel takes to start and to drain.")
      .remark("source", types::text(), derived(), "Where these figures come from.")
      .type();
}

}  // namespace closwright::description
