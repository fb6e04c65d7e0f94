#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "config/intent.hpp"
#include "support/built.hpp"

namespace closwright::testing {

/// A description with its cluster and its intent, which points into both.
struct Intended : Built {
  explicit Intended(const std::string& yaml, const std::vector<std::string>& overrides = {},
                    const std::filesystem::path& path = "c.yaml")
      : Built(yaml, overrides, path), intent(config::make_intent(description, cluster)) {}
  Intended(const Intended&) = delete;
  Intended& operator=(const Intended&) = delete;
  ~Intended() = default;

  /// A switch of the first fabric.
  [[nodiscard]] const config::Switch& box(const std::string& name) const {
    const auto& all = intent.fabrics.front().switches;
    const auto found = std::ranges::find(all, name, &config::Switch::name);
    if (found == all.end()) throw std::runtime_error("there is no switch " + name);
    return *found;
  }

  config::Intent intent;
};

}  // namespace closwright::testing
