#include "monitor/agent/counter.hpp"

#include <utility>

namespace closwright::monitor {

std::optional<std::uint64_t> Counter::advance(std::optional<std::uint64_t> value, double most) {
  const std::optional<std::uint64_t> last = std::exchange(last_, value);
  if (!value || !last || (saturated() && *last == *value)) return {};
  const auto possible = [&](std::uint64_t increase) { return static_cast<double>(increase) <= most; };
  if (*value >= *last) return possible(*value - *last) ? std::optional(*value - *last) : std::nullopt;

  // Only one that was in the top quarter of its range, and is now in the lowest, is taken to have wrapped.
  for (const std::uint64_t top : {std::uint64_t{0xffff'ffff}, ~std::uint64_t{0}}) {
    const std::uint64_t increase = (*value - *last) & top;
    if (ceiling_ == 0 && *last <= top && *last > top - (top / 4) && *value < top / 4 && possible(increase))
      return increase;
  }
  return possible(*value) ? value : std::nullopt;
}

}  // namespace closwright::monitor
