#pragma once

#include <span>
#include <string_view>

#include "audit/acceptance/acceptance.hpp"
#include "audit/report.hpp"
#include "audit/subject.hpp"

/// What was observed in a running cluster, against its description or against good practice.
namespace closwright::audit {

/// One family of rules. To add one, write its files and add a line to families.cpp.
struct Family {
  std::string_view name;

  /// Adds nothing if no observation concerns it. It sees what the families before it have reported.
  void (*check)(const Subject&, Report&) = nullptr;
};

std::span<const Family> families();

/// Runs every family and the acceptance, and reports the input that none of them used.
Report audit(const Subject& subject, const Handover& handover = {});

}  // namespace closwright::audit
