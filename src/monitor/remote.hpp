#pragma once

#include "monitor/client.hpp"
#include "monitor/history.hpp"

namespace closwright::monitor {

/// The history of a running `serve`, through its API. It throws InputError.
class Remote final : public History {
 public:
  explicit Remote(Endpoint endpoint) : client_(std::move(endpoint)) {}

  [[nodiscard]] std::optional<Span> extent() const override;
  [[nodiscard]] Window read(const Query& query) const override;
  [[nodiscard]] std::vector<Probe> probes(Span span) const override;
  [[nodiscard]] std::vector<JobRun> jobs(Span span) const override;

  [[nodiscard]] bool simulated() const;

 private:
  template <class Read>
  auto ask(const char* path, const Client::Parameters& parameters, const Read& read) const;

  Client client_;
};

}  // namespace closwright::monitor
