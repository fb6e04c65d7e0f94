#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "monitor/samples.hpp"

/// gRPC's C core, which is loaded only when it is needed, since it would slow the start of every command.
namespace closwright::monitor::rpc {

/// Throws InputError if it cannot.
void load();

struct Call {
  std::string address;      ///< HOST:PORT, always over TLS.
  std::string authorities;  ///< In PEM; empty for the system's.
  std::vector<std::pair<std::string, std::string>> metadata;
  std::string method;
  std::string request;
  Millis patience = 0;  ///< The longest silence.
};

struct Ending {
  std::string message;
  bool refused = false;  ///< The peer is there and let us in, so another request might work.
};

/// Sends one request, and hands over each answer until the stream ends, falls silent or is stopped.
Ending stream(const Call& call, const std::function<void(std::string_view)>& take,
              const std::stop_token& stop);

}  // namespace closwright::monitor::rpc
