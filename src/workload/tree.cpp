#include <algorithm>
#include <bit>
#include <numeric>

#include "workload/algorithms.hpp"
#include "workload/nccl_costs.hpp"

namespace closwright::workload {
namespace {

using base::Bytes;

/// In the binary tree whose nodes, in order, are 1 to `count`. Odd numbers are its leaves. 0 above the root.
std::size_t parent_of(std::size_t node, std::size_t count) {
  if (node == std::bit_floor(count)) return 0;
  for (;;) {
    const std::size_t lowest = std::size_t{1} << std::countr_zero(node);
    node = (node ^ lowest) | (lowest << 1U);
    if (node <= count) return node;
  }
}

/// One tree of one channel: up to the root, and back down. The second tree is the first shifted by one
/// island, so that an island that forwards in one is a leaf of the other.
class TreeBuilder {
 public:
  TreeBuilder(const Layout& layout, std::size_t channel, std::size_t shift, Bytes message, bool chains)
      : layout_(layout),
        count_(layout.islands.size()),
        channel_(channel),
        shift_(shift),
        message_(message),
        chains_(chains),
        junctions_(layout.builder.add_junctions(2 * count_)) {}

  void build() const {
    std::vector<std::size_t> nodes(count_);
    std::iota(nodes.begin(), nodes.end(), 1);
    std::ranges::stable_sort(nodes, {}, [](std::size_t node) { return std::countr_zero(node); });
    for (const std::size_t node : nodes) {
      if (chains_) add_chain(node, true);
      if (const std::size_t parent = parent_of(node, count_))
        cross(node, parent, reduced(node), reduced(parent));
    }
    std::ranges::reverse(nodes);
    for (const std::size_t node : nodes) {
      if (const std::size_t parent = parent_of(node, count_))
        cross(parent, node, result(parent), result(node));
      if (chains_) add_chain(node, false);
    }
  }

 private:
  [[nodiscard]] const Island& island(std::size_t node) const {
    return layout_.islands[(node - 1 + shift_) % count_];
  }
  [[nodiscard]] const Rail& rail(std::size_t node) const {
    return island(node).rails[channel_ % island(node).rails.size()];
  }
  [[nodiscard]] JunctionId reduced(std::size_t node) const {
    return junctions_ + static_cast<JunctionId>(node - 1);
  }
  [[nodiscard]] JunctionId result(std::size_t node) const {
    return reduced(node) + static_cast<JunctionId>(parent_of(node, count_) == 0 ? 0 : count_);
  }

  void cross(std::size_t from, std::size_t to, JunctionId waits_at, JunctionId feeds) const {
    Transfer& transfer = layout_.builder.add_transfer(island(from).gpus[rail(from).member],
                                                      island(to).gpus[rail(to).member], message_);
    transfer.src_nic = rail(from).nic;
    transfer.dst_nic = rail(to).nic;
    transfer.waits_at = waits_at;
    transfer.feeds = feeds;
  }

  void add_chain(std::size_t node, bool up) const {
    const std::vector<cluster::GpuId>& gpus = island(node).gpus;
    const auto gpu = [&](std::size_t step) {
      return gpus[(rail(node).member + (up ? gpus.size() - 1 - step : step)) % gpus.size()];
    };
    JunctionId at = up ? none : result(node);
    for (std::size_t step = 1; step < gpus.size(); ++step) {
      Transfer& transfer = layout_.builder.add_transfer(gpu(step - 1), gpu(step), message_);
      transfer.waits_at = at;
      transfer.feeds = at = up && step + 1 == gpus.size() ? reduced(node) : layout_.builder.add_junctions(1);
    }
  }

  const Layout& layout_;
  std::size_t count_;
  std::size_t channel_;
  std::size_t shift_;
  Bytes message_;
  bool chains_;
  JunctionId junctions_;
};

/// Returns the rounds.
Bytes add_trees(const Layout& layout, bool chains) {
  const std::size_t nodes = chains ? layout.gpus().size() : layout.islands.size();
  layout.builder.expect_transfers(static_cast<double>(4 * layout.channels * nodes), layout.where);
  const Bytes half = base::divide_up(layout.size, static_cast<Bytes>(2 * layout.channels));
  const Bytes rounds = base::divide_up(half, pipeline_piece);
  for (std::size_t channel = 0; channel < layout.channels; ++channel) {
    for (const std::size_t shift : {0U, 1U})
      TreeBuilder(layout, channel, shift, base::divide_up(half, rounds), chains).build();
  }
  return rounds;
}

/// Switches that reduce send one copy up each link and one down. A send to the next island on each rail
/// loads the links in just that way, and stands in for it.
void add_sharp_streams(const Layout& layout) {
  const Bytes share = base::divide_up(layout.size, static_cast<Bytes>(layout.channels));
  for (std::size_t index = 0; index < layout.islands.size(); ++index) {
    const Island& from = layout.islands[index];
    const Island& to = layout.islands[(index + 1) % layout.islands.size()];
    for (std::size_t channel = 0; channel < layout.channels; ++channel) {
      const Rail& out = from.rails[channel % from.rails.size()];
      const Rail& in = to.rails[channel % to.rails.size()];
      Transfer& transfer = layout.builder.add_transfer(from.gpus[out.member], to.gpus[in.member], share);
      transfer.src_nic = out.nic;
      transfer.dst_nic = in.nic;
    }
  }
}

}  // namespace

Phases lay_out_trees(const Layout& layout) { return {layout.close(add_trees(layout, true))}; }

Phases lay_out_in_switches(const Layout& layout, bool nvls, bool sharp) {
  Bytes rounds = 1;
  if (layout.islands.size() > 1 && sharp) add_sharp_streams(layout);
  if (layout.islands.size() > 1 && !sharp) rounds = add_trees(layout, false);
  // With NVLS a GPU sends its whole buffer to the switches and then its share of the result; without, it
  // reduce-scatters and all-gathers. Here too a send to the neighbour stands in.
  for (const Island& island : layout.islands) {
    const Bytes n = std::ssize(island.gpus);
    const Bytes load = base::divide_up(layout.size, n) * (nvls ? n + 1 : 2 * (n - 1));
    for (std::size_t i = 0; n > 1 && i < island.gpus.size(); ++i) {
      layout.builder.add_transfer(island.gpus[i], island.gpus[(i + 1) % island.gpus.size()],
                                  base::divide_up(load, rounds));
    }
  }
  return {layout.close(rounds)};
}

}  // namespace closwright::workload
