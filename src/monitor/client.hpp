#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "monitor/samples.hpp"

namespace closwright::monitor {

struct Endpoint {
  std::string url;                   ///< http:// or https://, and perhaps a path that others are put after.
  std::filesystem::path token_file;  ///< Holds a bearer token.
  std::filesystem::path ca_file;     ///< Trusted in place of the system's authorities.
  std::chrono::milliseconds timeout{10'000};
};

struct Reply {
  int status = 0;  ///< 0 if none came; `body` then says why.
  std::string body;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }

  /// Whether the same request may succeed later. If not, the fault lies in what it holds.
  [[nodiscard]] bool worth_retrying() const {
    return !ok() && status != 400 && status != 409 && status != 413 && status != 422;
  }

  /// For a message: the status, and the start of the body.
  [[nodiscard]] std::string problem() const;
};

/// Each request has a connection of its own, so threads may share a client. It follows no redirect.
class Client {
 public:
  using Parameters = std::vector<std::pair<std::string, std::string>>;

  /// Throws InputError for a bad URL or file, and for a token that would leave this machine without TLS.
  explicit Client(Endpoint endpoint);

  [[nodiscard]] Reply get(const std::string& path, const Parameters& parameters = {}) const;
  [[nodiscard]] Reply post(const std::string& path, const std::string& body,
                           const std::string& type = "application/json") const;
  [[nodiscard]] Reply post_form(const std::string& path, const Parameters& parameters) const;

  /// To `serve`. Once the reply is `ok`, the batch is on its disk.
  [[nodiscard]] Reply send(const Batch& batch) const;

  [[nodiscard]] const std::string& url() const { return endpoint_.url; }

 private:
  [[nodiscard]] Reply request(const char* method, const std::string& path, const std::string& body,
                              const std::string& type) const;

  Endpoint endpoint_;
  std::string origin_;
  std::string prefix_;
  std::string token_;
};

/// localhost, 127.x.x.x or ::1, with or without brackets.
bool is_loopback(std::string_view host);

/// "[::1]:80" as "[::1]", and "a:80" as "a".
std::string_view without_port(std::string_view authority);

}  // namespace closwright::monitor
