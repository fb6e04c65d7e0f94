#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "audit/report.hpp"
#include "audit/subject.hpp"

namespace closwright::audit {

/// What an acceptance needs beyond the files from after the burn-in.
struct Handover {
  const Subject* before = nullptr;
  /// SHA-256 in hexadecimal. Without them the report has no digests.
  std::optional<std::string> (*file_digest)(const std::filesystem::path&) = nullptr;
  std::string (*text_digest)(std::string_view) = nullptr;
};

/// Judges each link in scope by the description's section `acceptance`, if it has one. Throws InputError for
/// a scope that names what the cluster lacks.
void check_acceptance(const Subject& subject, const Handover& handover, Report& report);

}  // namespace closwright::audit
