#include <bit>

#include "workload/algorithms.hpp"

namespace closwright::workload {

Phases lay_out_halving(const Layout& layout) {
  using description::CollectiveOp;
  const std::vector<cluster::GpuId> all = layout.gpus();
  const std::size_t count = std::bit_floor(all.size());
  const std::size_t extra = all.size() - count;

  // Beyond a power of two, the first ranks pair up, and one of each pair stands for both.
  std::vector<cluster::GpuId> gpus;
  gpus.reserve(count);
  for (std::size_t i = 0; i < count; ++i) gpus.push_back(all[i < extra ? 2 * i : i + extra]);
  const auto fold = [&](bool inwards) {
    for (std::size_t i = 0; i < extra; ++i) {
      layout.builder.add_transfer(all[(2 * i) + (inwards ? 1 : 0)], all[(2 * i) + (inwards ? 0 : 1)],
                                  layout.size);
    }
    return layout.close();
  };

  Phases halving;
  for (std::size_t distance = 1; distance < count; distance *= 2) {
    const base::Bytes part = base::divide_up(layout.size, static_cast<base::Bytes>(2 * distance));
    for (std::size_t i = 0; i < count; ++i) layout.builder.add_transfer(gpus[i], gpus[i ^ distance], part);
    halving.push_back(layout.close());
  }

  Phases phases;
  if (layout.op != CollectiveOp::all_gather) {
    if (extra > 0) phases.push_back(fold(true));
    phases.insert(phases.end(), halving.begin(), halving.end());
  }
  if (layout.op != CollectiveOp::reduce_scatter) {
    phases.insert(phases.end(), halving.rbegin(), halving.rend());
    if (extra > 0) phases.push_back(fold(false));
  }
  return phases;
}

}  // namespace closwright::workload
