#pragma once

#include <filesystem>
#include <map>

#include "monitor/drill/drill.hpp"

namespace closwright::monitor::drill {

/// A tree with this file at its top is a drill's. Whoever reads it must mark its batches as simulated.
inline constexpr const char* simulated_mark = "SIMULATED";

/// For each server, a folder of its name that stands for its /sys/class/infiniband.
class Sysfs {
 public:
  /// Throws InputError if they cannot be written, or if `folder` holds anything but an earlier drill's.
  Sysfs(const std::filesystem::path& folder, const std::vector<Place>& nics, bool infiniband);

  /// Takes the values that the trees show out of a batch. They are played by the next calls of `advance`.
  void take(Batch& batch);

  /// Counts this share of what was taken last, and rewrites the files that change.
  void advance(double share);

 private:
  struct Nic {
    std::filesystem::path folder;
    std::vector<double> totals;  ///< By counter, as are the increases.
    std::vector<double> increases;
    double gbps = 0;
    bool up = true;
    std::map<std::string_view, std::string> written;
  };

  void write(Nic& nic) const;

  std::map<Place, Nic> nics_;
  bool infiniband_;
};

}  // namespace closwright::monitor::drill
