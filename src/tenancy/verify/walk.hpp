#pragma once

#include <span>
#include <vector>

#include "tenancy/verify/forwarding.hpp"
#include "tenancy/verify/result.hpp"

namespace closwright::tenancy::verify {

/// Packets on their way, or at its end.
struct Parcel {
  Box box;
  bool sure = true;    ///< Every equal path carries them.
  Source rule;         ///< What let them into the fabric,
  Source route;        ///< and the first route that they took.
  PortId port = none;  ///< Where they come out; none at the end of a tunnel.
};

/// What a port's filters let in.
std::vector<Rule> admitted(Forwarding& forwarding, const Port& port);

/// Where those of `packets` that lie in `scope` come out, when they have passed the filters of `port`.
/// Throws TooIntricate.
std::vector<Parcel> send(Forwarding& forwarding, PortId port, std::span<const Rule> packets, const Box& scope,
                         Doubts& doubts);

/// Follows one packet hop by hop, on a path that brings it to `to`, or else on one that does not.
std::vector<Step> follow(Forwarding& forwarding, PortId from, const Box& packet, PortId to, bool arrives);

}  // namespace closwright::tenancy::verify
