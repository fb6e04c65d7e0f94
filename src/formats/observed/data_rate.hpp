#pragma once

#include "formats/observed/wiring.hpp"

namespace closwright::formats {

/// Up to QDR a lane's code takes 2 bits of 10. FDR's 14.0625 Gb/s carry 64 bits in 66.
inline std::optional<base::Rate> data_rate(const Wiring::Link& link) {
  if (!link.speed) return {};
  if (link.generation == "FDR") return base::mbps(std::int64_t{13'636} * link.width);
  const bool old_code = link.generation == "SDR" || link.generation == "DDR" || link.generation == "QDR";
  return old_code ? base::Rate{link.speed->bits_per_second / 10 * 8} : *link.speed;
}

}  // namespace closwright::formats
