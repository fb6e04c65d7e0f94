#pragma once

#include "audit/report.hpp"

namespace closwright::audit {

/// The steps of all findings, in an order in which each port is free when a plug goes into it.
std::string work_csv(const Report& report);
nlohmann::ordered_json work_json(const Report& report);

/// A line that counts them; empty if there are none.
std::string work_summary(const Report& report);

/// "leaf-1 port 3 (R01-02 U40)"
std::string text_of(const Step::Spot& spot);

/// A finding's steps as sentences.
std::string text_of(const std::vector<Step>& steps);

}  // namespace closwright::audit
