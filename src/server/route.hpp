#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "monitor/samples.hpp"

namespace closwright::server {

class State;

enum class Role : std::uint8_t { nobody, write, read, tenant, admin };

struct Caller {
  Role role = Role::nobody;
  std::string name;    ///< Of its token, for logs.
  std::string tenant;  ///< Empty unless the role is `tenant`.
};

/// Who may call a route. An admin may call all.
enum class Access : std::uint8_t {
  open,   ///< Anyone, so it holds nothing of the cluster: a page's code.
  write,  ///< Agents.
  view,   ///< Readers and tenants. It must show the caller only what State and Site say that it sees.
  read,   ///< Readers.
  admin
};

/// A parameter that cannot be used throws ValueError. That and InputError are answered with status 400.
struct Request {
  Caller caller;
  std::multimap<std::string, std::string> parameters;
  std::string_view body;

  [[nodiscard]] bool has(const std::string& name) const { return parameters.contains(name); }
  [[nodiscard]] std::string text(const std::string& name) const;  ///< It must be there, once.
  [[nodiscard]] std::string text(const std::string& name, const std::string& fallback) const;
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
  [[nodiscard]] std::int64_t integer(const std::string& name, std::int64_t fallback, std::int64_t least,
                                     std::int64_t most) const;

  /// From `from_ms` and `until_ms`. By default it ends now, and is so long.
  [[nodiscard]] monitor::Span span(monitor::Millis length) const;

  /// The body, which must be an object with no other keys than these.
  [[nodiscard]] nlohmann::ordered_json object(const std::vector<std::string>& keys) const;
};

/// Fields of such an object. Without a fallback, it must be there.
std::string text_in(const nlohmann::ordered_json& object, const char* key, const char* fallback = nullptr);
std::int64_t integer_in(const nlohmann::ordered_json& object, const char* key, std::int64_t least,
                        std::int64_t most);

struct Response {
  std::string body;
  std::string type = "application/json";
  int status = 200;
};

Response reply(const nlohmann::ordered_json& json);

/// Thrown to answer with this status.
class Refusal : public std::runtime_error {
 public:
  Refusal(int code, const std::string& cause) : runtime_error(cause), status(code) {}
  int status;
};

struct Route {
  const char* method = "GET";  ///< Or POST.
  std::string path;            ///< Matched exactly.
  Access access = Access::admin;
  std::vector<std::string> parameters;                   ///< Any other is refused.
  Response (*answer)(State&, const Request&) = nullptr;  ///< Called by several threads at once.
};

using Routes = std::vector<Route>;

// Each is listed in `all_routes`.
Routes sample_routes();
Routes probe_routes();
Routes alert_routes();
Routes tenant_routes();

Routes all_routes();

}  // namespace closwright::server
