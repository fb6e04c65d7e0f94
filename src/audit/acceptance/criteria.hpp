#pragma once

#include <functional>
#include <string>
#include <vector>

#include "audit/acceptance/evidence.hpp"
#include "description/acceptance.hpp"

namespace closwright::audit::acceptance {

struct Case {
  const Subject& subject;
  const description::Acceptance& contract;
  const Site& site;
  const Evidence& after;
  const Evidence* before = nullptr;
};

struct Criterion {
  std::string name;
  std::string threshold;  ///< In words. Empty if the contract has none: it is then not judged.
  std::function<Mark(Id link)> judge;
  std::string remedy;  ///< For all links that fail it. Empty if the cable is to be inspected.
};

/// Every criterion, judged or not. They point to the case. Tests add findings of their own to the report.
std::vector<Criterion> criteria(const Case& given, Report& report);

/// The worse of two marks, with the details and evidence of both if they are as bad.
Mark worse(Mark a, Mark b);

Mark judge_increase(const Case& given, Id end, std::size_t kind, std::uint64_t most);
Mark judge_burn_in(const Case& given, Id link, base::Time least);

/// By link.
std::vector<Mark> judge_bandwidth(const Case& given, description::Acceptance::Bandwidth least,
                                  Report& report);
std::vector<Mark> judge_latency(const Case& given, base::Time most, Report& report);

std::string show_span(double seconds);

}  // namespace closwright::audit::acceptance
