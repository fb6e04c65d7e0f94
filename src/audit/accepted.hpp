#pragma once

#include <filesystem>

#include "audit/report.hpp"

namespace closwright::audit {

/// Findings that someone has looked at and lets stand.
class Accepted {
 public:
  /// A table with a column `key`. Throws InputError.
  explicit Accepted(const std::filesystem::path& path);

  /// Sets those findings apart, and reports the rows that match none.
  void apply(Report& report) const;

 private:
  std::vector<std::pair<std::string, base::Location>> keys_;
};

/// Every finding, accepted or not, as a table that `Accepted` reads.
std::string findings_csv(const Report& report);

}  // namespace closwright::audit
