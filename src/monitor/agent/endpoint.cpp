#include "monitor/agent/endpoint.hpp"

#include <httplib.h>

#include <csignal>
#include <future>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "monitor/client.hpp"

namespace closwright::monitor {

struct MetricsEndpoint::Running {
  httplib::Server server;
  std::future<void> listening;
};

MetricsEndpoint::MetricsEndpoint(const std::string& address, std::function<std::string()> text)
    : running_(std::make_unique<Running>()) {
  const std::string host(without_port(address));
  const base::Location where{"--listen " + address};
  if (host.empty() || host.size() == address.size())
    throw base::InputError(where, "this is no address with a port",
                           "Write one such as 127.0.0.1:9471, or 'off'.");
  auto port = static_cast<int>(base::located(
      where, "port", [&] { return base::parse_integer(address.substr(host.size() + 1), 0, 65535); }));

  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  httplib::Server& server = running_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(4); };
  server.set_keep_alive_max_count(1);
  // The library's SO_REUSEPORT would let two agents share the port unnoticed.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  // Before routing, so that no body is read.
  server.set_pre_routing_handler([text = std::move(text)](const httplib::Request& request,
                                                          httplib::Response& response) {
    const bool known = request.path == "/metrics" && (request.method == "GET" || request.method == "HEAD");
    response.status = known ? 200 : 404;
    response.set_content(known ? text() : "Only GET /metrics is here.\n",
                         "text/plain; version=0.0.4; charset=utf-8");
    return httplib::Server::HandlerResponse::Handled;
  });
  const std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  if (port == 0) {
    port = server.bind_to_any_port(bare);
  } else if (!server.bind_to_port(bare, port)) {
    port = -1;
  }
  if (port < 0) {
    throw base::InputError(where, "the address is in use, or is not this host's",
                           "Give --listen another one, or 'off'.");
  }
  url_ = "http://" + host + ":" + std::to_string(port) + "/metrics";
  running_->listening = std::async(std::launch::async, [&server] { server.listen_after_bind(); });
}

MetricsEndpoint::~MetricsEndpoint() {
  // Stopping does nothing until it has begun to listen.
  while (!running_->server.is_running()) {
    if (running_->listening.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready) return;
  }
  running_->server.stop();
}

}  // namespace closwright::monitor
