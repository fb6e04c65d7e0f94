#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace closwright::base {

enum class Severity : std::uint8_t { error, warning, note };

constexpr std::string_view name_of(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

/// Something that a user should know about a result. `code` is stable; docs/results.md lists them all.
struct Finding {
  std::string code;
  Severity severity = Severity::note;
  std::string message;
  std::vector<std::string> where;
  std::string remedy;
};

using Findings = std::vector<Finding>;

}  // namespace closwright::base
