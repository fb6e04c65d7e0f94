#pragma once

#include <map>

#include "audit/acceptance/acceptance.hpp"
#include "audit/acceptance/criteria.hpp"

namespace closwright::audit::acceptance {

/// Counts by Result.
struct Totals {
  std::array<std::int64_t, 4> counts{};

  void add(Result result) { ++counts.at(static_cast<std::size_t>(result)); }
  [[nodiscard]] std::int64_t of(Result result) const { return counts.at(static_cast<std::size_t>(result)); }
};

/// The links in scope, judged.
struct Ledger {
  struct Column {
    Criterion criterion;
    Totals totals;
    std::map<std::string, std::int64_t> reasons;  ///< Why links were not checked.
  };
  struct Entry {
    Id link = 0;
    Result result = Result::passed;
    std::vector<std::pair<std::size_t, Mark>> faults;  ///< By column: all that failed.
    std::vector<std::size_t> gaps;                     ///< The columns that were not checked.
  };

  std::string scope;
  std::vector<Column> columns;
  std::vector<std::string> not_judged;
  std::vector<Entry> entries;  ///< Of the links that did not pass.
  Totals totals;
  std::string csv;
};

std::vector<std::string> texts_of(const std::vector<base::Location>& evidence);

/// The findings, the check and the summary.
void add_findings(const Case& given, const Ledger& ledger, Report& report);

/// The JSON section and the files.
void add_section(const Case& given, Ledger ledger, const Handover& handover, Report& report);

}  // namespace closwright::audit::acceptance
