#pragma once

#include <string>

#include "base/finding.hpp"

namespace closwright::testing {

/// One line for each finding: "warning headroom: ...".
inline std::string text_of(const base::Findings& findings) {
  std::string text;
  for (const base::Finding& finding : findings) {
    text += std::string(name_of(finding.severity)) + " " + finding.code + ": " + finding.message + "\n";
  }
  return text;
}

}  // namespace closwright::testing
