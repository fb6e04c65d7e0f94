#include <fmt/core.h>

#include <array>

#include "description/declarations.hpp"

namespace closwright::description {
namespace {

constexpr std::array<std::string_view, 5> op_names{"all-reduce", "all-gather", "reduce-scatter", "all-to-all",
                                                   "broadcast"};
constexpr std::array<std::string_view, 8> algorithm_names{"auto",         "ring", "tree",  "halving-doubling",
                                                          "hierarchical", "nvls", "sharp", "direct"};
constexpr std::array<std::string_view, 4> protocol_names{"auto", "ll", "ll128", "simple"};

template <class T>
Record<T>& with_nccl_keys(Record<T>& record) {
  return record
      .key("algorithm", &T::algorithm, types::enumeration<Algorithm>(algorithm_names), preset("auto"),
           "`auto` picks by NCCL's cost model. `tree` is the double binary tree.")
      .key("protocol", &T::protocol, types::enumeration<Protocol>(protocol_names), preset("auto"),
           "NCCL's protocol. Naming one brings NCCL's latencies to any server.")
      .key("channels", &T::channels, types::integer(1, 64), derived("one for each rail"),
           "Rings or trees that run side by side.")
      .key("queue_pairs", &T::queue_pairs, types::integer(1, 128), preset("1"),
           "Queue pairs that each connection is split over, each with its own ECMP hash.")
      .key("nvls", &T::nvls, types::boolean(), preset("true"),
           "Whether `auto` may reduce in NVLink switches.")
      .key("sharp", &T::sharp, types::boolean(), preset("false"),
           "Whether `auto` may reduce in InfiniBand switches.")
      .key("pxn", &T::pxn, types::boolean(), preset("true"),
           "Whether a send to another rail first crosses NVLink to the NIC on that rail.");
}

void check_collective(Collective& collective, const Value& value) {
  if (!can_run(collective.algorithm, collective.op)) {
    value.fail_at("algorithm",
                  fmt::format("{} cannot run {}", name_of(collective.algorithm), name_of(collective.op)),
                  "Remove it, or choose another.");
  }
  if (collective.op == CollectiveOp::all_to_all && collective.channels) {
    value.fail_at("channels", "all-to-all has no rings", "Remove it.");
  }
  if (collective.sweep && collective.sweep->from > collective.size) {
    value.fail_at("sweep", "it starts above 'size', where it should end", "Lower 'from'.");
  }
}

}  // namespace

std::string_view name_of(CollectiveOp op) { return op_names.at(static_cast<std::size_t>(op)); }
std::string_view name_of(Algorithm algorithm) {
  return algorithm_names.at(static_cast<std::size_t>(algorithm));
}
std::string_view name_of(Protocol protocol) { return protocol_names.at(static_cast<std::size_t>(protocol)); }

bool can_run(Algorithm algorithm, CollectiveOp op) {
  if (algorithm == Algorithm::automatic) return true;
  if (op == CollectiveOp::all_to_all || algorithm == Algorithm::direct) {
    return op == CollectiveOp::all_to_all && algorithm == Algorithm::direct;
  }
  if (op == CollectiveOp::broadcast) return algorithm == Algorithm::ring;
  const bool splits_in_halves = algorithm == Algorithm::ring || algorithm == Algorithm::halving_doubling ||
                                algorithm == Algorithm::hierarchical;
  return op == CollectiveOp::all_reduce || splits_in_halves;
}

Type<CollectiveOp> collective_op_type() { return types::enumeration<CollectiveOp>(op_names); }

Type<Nccl> nccl_type() {
  Record<Nccl> record;
  return with_nccl_keys(record).type();
}

Type<Collective> collective_type() {
  const Type<Sweep> sweep =
      Record<Sweep>()
          .short_form("from")
          .key("from", &Sweep::from, types::size(1), preset("8"), "The first size.")
          .key("factor", &Sweep::factor, types::integer(2, 1024), preset("2"), "From each size to the next.")
          .type();
  Record<Collective> record;
  record.key("op", &Collective::op, collective_op_type(), required(), "Which collective.")
      .key("size", &Collective::size, types::size(1), required(),
           "As nccl-tests counts it: the larger of a rank's two buffers.")
      .key("sweep", &Collective::sweep, sweep, derived(),
           "Runs smaller sizes first, and prints nccl-tests' table.")
      .key("repeat", &Collective::repeat, types::integer(1, 1'000'000), preset("1"),
           "How many times it runs, one after another.");
  return with_nccl_keys(record).then(check_collective).type();
}

}  // namespace closwright::description
