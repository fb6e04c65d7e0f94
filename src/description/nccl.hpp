#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace closwright::description {

enum class CollectiveOp : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all, broadcast };
enum class Algorithm : std::uint8_t {
  automatic,
  ring,
  tree,
  halving_doubling,
  hierarchical,
  nvls,
  sharp,
  direct
};
enum class Protocol : std::uint8_t { automatic, ll, ll128, simple };

std::string_view name_of(CollectiveOp op);
std::string_view name_of(Algorithm algorithm);
std::string_view name_of(Protocol protocol);

/// Whether an algorithm can carry out a collective at all.
bool can_run(Algorithm algorithm, CollectiveOp op);

/// The settings of the collective library. An algorithm applies to the collectives that it can run.
struct Nccl {
  Algorithm algorithm = Algorithm::automatic;
  Protocol protocol = Protocol::automatic;
  std::optional<int> channels;
  int queue_pairs = 1;
  bool nvls = true;
  bool sharp = false;
  bool pxn = true;
};

}  // namespace closwright::description
