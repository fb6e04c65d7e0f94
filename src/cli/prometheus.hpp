#pragma once

#include <optional>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "monitor/client.hpp"

namespace closwright::cli {

inline std::vector<Option> with_prometheus(const char* help, std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--prometheus", &Arguments::prometheus, help, "URL"},
       {"--prometheus-token-file", &Arguments::prometheus_token, "Holds its bearer token", "FILE"},
       {"--prometheus-ca-file", &Arguments::prometheus_ca, "The authority of its certificate", "FILE"}});
  return options;
}

/// None without --prometheus. Throws InputError for a bad URL or file.
inline std::optional<monitor::Endpoint> prometheus_of(const Arguments& arguments) {
  if (arguments.prometheus.empty()) {
    if (arguments.prometheus_token.empty() && arguments.prometheus_ca.empty()) return {};
    throw base::InputError({"--prometheus"}, "it is missing, though its token or authority is given",
                           "Give Prometheus's URL.");
  }
  monitor::Endpoint endpoint{arguments.prometheus, arguments.prometheus_token, arguments.prometheus_ca,
                             std::chrono::minutes(1)};
  const monitor::Client checked(endpoint);
  return endpoint;
}

}  // namespace closwright::cli
