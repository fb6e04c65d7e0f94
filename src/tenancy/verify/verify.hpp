#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "formats/observed/observation.hpp"
#include "tenancy/verify/cabling.hpp"
#include "tenancy/verify/result.hpp"

namespace closwright::tenancy::verify {

struct Site {
  const description::Description& description;
  const cluster::Cluster& cluster;
  const Policy& policy;
  std::vector<Cabling> fabrics;
};

/// A config that is on no disk. The result is empty if the text is of no kind that `verify` uses.
std::vector<formats::Observation> observe_text(const std::string& path, const std::string& text);

/// Throws InputError if two configs are for one switch.
Result verify(const Site& site, std::vector<formats::Observation> configs);

/// Adds the findings about leaks, gaps and doubts to those of `result`.
nlohmann::ordered_json report(const Site& site, Result& result);
std::string summary(const nlohmann::ordered_json& report);

}  // namespace closwright::tenancy::verify
