#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "cluster/fabric.hpp"

/// The fewest cable moves that turn what is there into what was planned. A node is a switch, or one port of a
/// NIC. Which of a node's sockets a cable is in does not matter.
namespace closwright::audit::cabling {

using cluster::none;

struct Plug {
  std::uint32_t node = none;  ///< `none` for a device or a NIC that the plan does not have.
  std::uint32_t socket = 0;   ///< Numbered across all nodes.
};

using Wire = std::array<Plug, 2>;

/// One end of a cable goes to another socket.
struct Move {
  std::uint32_t cable = 0;
  std::uint32_t end = 0;
  Plug to;  ///< Its socket is `none` if no planned one is known to be free.
};

/// Moves of which each frees the socket for the next. In a `cycle` the last frees that of the first.
struct Chain {
  std::vector<Move> moves;
  bool cycle = false;
};

struct Repair {
  std::vector<std::uint32_t> link_of;  ///< By cable: the planned link that it is or becomes, or `none`.
  std::vector<Chain> chains;
  std::vector<std::uint32_t> elsewhere;  ///< Cables that join the right nodes by other sockets.
  std::vector<std::uint32_t> extra;
  std::vector<std::pair<std::uint32_t, Wire>>
      missing;                        ///< Links, each with the sockets that will be free for it.
  std::vector<std::uint32_t> unseen;  ///< Links that may well be there.
};

/// `is_absent` tells whether a planned link that was not seen would have been seen.
Repair repair(std::span<const Wire> seen, std::span<const Wire> planned,
              const std::function<bool(std::uint32_t)>& is_absent);

}  // namespace closwright::audit::cabling
