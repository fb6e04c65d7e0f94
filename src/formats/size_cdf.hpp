#pragma once

#include <filesystem>
#include <vector>

#include "base/finding.hpp"

namespace closwright::formats {

/// A distribution of flow sizes: straight lines between points, as the HPCC authors' generator reads them.
struct SizeCdf {
  struct Point {
    double bytes = 0;
    double share = 0;  ///< Cumulative; the last is 1.
  };
  std::vector<Point> points;

  [[nodiscard]] double mean() const;

  /// The size at a cumulative share in [0, 1).
  [[nodiscard]] double at(double share) const;
};

/// A size and its cumulative share on each line, parted by white space, a comma or a semicolon. Shares end
/// at 1 or at 100. Lines that start with # are comments, and headings above the first point are reported.
SizeCdf read_size_cdf(const std::filesystem::path& path, base::Findings& findings);

}  // namespace closwright::formats
