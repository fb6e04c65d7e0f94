#pragma once

#include <functional>
#include <memory>
#include <string>

namespace closwright::monitor {

/// Answers GET /metrics, on threads of its own, for as long as it lives.
class MetricsEndpoint {
 public:
  /// `address` is HOST:PORT; port 0 takes a free one. Throws InputError.
  MetricsEndpoint(const std::string& address, std::function<std::string()> text);
  MetricsEndpoint(const MetricsEndpoint&) = delete;
  MetricsEndpoint& operator=(const MetricsEndpoint&) = delete;
  ~MetricsEndpoint();

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  struct Running;
  std::unique_ptr<Running> running_;
  std::string url_;
};

}  // namespace closwright::monitor
