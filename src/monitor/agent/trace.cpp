#include "monitor/agent/trace.hpp"

#include <algorithm>
#include <limits>

namespace closwright::monitor {

Trace::Due Trace::next(bool lossy) const {
  // A switch answers with its processor, and limits how often.
  const std::int64_t longest = lossy ? 20 : 600;
  Due first{std::numeric_limits<std::int64_t>::max()};
  for (std::size_t i = 0; i < hops_.size(); ++i) {
    const Hop& hop = hops_[i];
    const std::int64_t wait = hop.address != 0 ? longest : std::int64_t{1} << std::min(hop.unanswered, 16U);
    const std::int64_t round = hop.asked + std::min(wait, longest);
    if (round <= first.round) first = {round, static_cast<int>(i) + 1};
  }
  return first;
}

void Trace::asked(int hop, std::int64_t round) {
  Hop& own = hops_[static_cast<std::size_t>(hop - 1)];
  own.asked = round;
  ++own.unanswered;
}

void Trace::heard(int hop, base::Ipv4 address) {
  if (hop < 1 || hop > std::ssize(hops_)) return;
  Hop& own = hops_[static_cast<std::size_t>(hop - 1)];
  const std::int64_t asked = own.asked;
  if (own.address != 0 && own.address != address) std::ranges::fill(hops_, Hop{});
  own = {address, asked};
}

void Trace::measured(int switches) {
  const auto count = static_cast<std::size_t>(std::clamp(switches, 0, most_hops));
  if (measured_ && count != hops_.size()) hops_.clear();
  hops_.resize(count);
  measured_ = true;
}

std::vector<std::string> Trace::hops() const {
  std::vector<std::string> all;
  all.reserve(hops_.size());
  for (const Hop& hop : hops_) all.push_back(hop.address == 0 ? "" : base::dotted(hop.address));
  return all;
}

}  // namespace closwright::monitor
