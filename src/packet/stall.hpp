#pragma once

#include <functional>
#include <vector>

#include "packet/queue_pairs.hpp"
#include "packet/switch.hpp"

namespace closwright::packet {

/// Says who waits for whom in a run that has stopped moving. `unfinished` are the connections with packets
/// that are not acknowledged. `retrying` is false if nothing at all is left to happen.
base::Findings explain_stall(const Setup& setup, const std::vector<const Requester*>& unfinished,
                             bool retrying, const std::function<const Switch&(cluster::NodeId)>& switch_at);

}  // namespace closwright::packet
