#include "server/listener.hpp"

#include <httplib.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "monitor/client.hpp"

namespace closwright::server {
namespace {

constexpr std::size_t largest_body = std::size_t{16} << 20;
constexpr std::size_t workers = 64;

Call call_of(const httplib::Request& request) {
  return {request.method,
          request.path,
          request.params,
          request.get_header_value("Host"),
          request.get_header_value("Origin"),
          request.get_header_value("Authorization")};
}

void send(Response answer, httplib::Response& response) {
  response.status = answer.status;
  response.body = std::move(answer.body);
  response.set_header("Content-Type", answer.type);
  if (answer.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  if (answer.status == 429) response.set_header("Retry-After", "1");
}

/// The limit counts bytes after decompression, which the library's own does not.
std::string read_body(const httplib::Request& request, const httplib::ContentReader& reader, bool keep) {
  if (request.is_multipart_form_data()) throw Refusal(415, "the body must be JSON, and not a form");
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) return "";
  std::string body;
  std::size_t size = 0;
  const bool whole = reader([&](const char* data, std::size_t length) {
    size += length;
    if (keep && size <= largest_body) body.append(data, length);
    return size <= 2 * largest_body;
  });
  if (size > largest_body) throw Refusal(413, "a body may have at most 16 MiB");
  if (!whole) throw Refusal(400, "the body was cut short, or is badly encoded");
  return body;
}

void post(Gate& gate, const httplib::Request& request, httplib::Response& response,
          const httplib::ContentReader& reader) {
  bool read = false;
  Call call = call_of(request);
  call.read_body = [&] {
    read = true;
    return read_body(request, reader, true);
  };
  const Response answer = gate.answer(call);
  try {
    // A client that is still sending would see a reset instead of the reason.
    if (!read) read_body(request, reader, false);
    send(answer, response);
  } catch (const Refusal&) {
    send(answer, response);
  }
}

void configure(httplib::Server& server, Gate& gate) {
  using Handled = httplib::Server::HandlerResponse;
  server.new_task_queue = [] { return new httplib::ThreadPool(workers); };
  // An open connection holds a worker, and what is left of a refused body would be read as a request.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(2);
  server.set_tcp_nodelay(true);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"},
                              {"Referrer-Policy", "no-referrer"}});
  server.set_pre_routing_handler([&gate](const httplib::Request& request, httplib::Response& response) {
    // The library would cut answers to ranges, and spend seconds on Brotli.
    auto& own = const_cast<httplib::Request&>(request);
    const bool gzip = own.get_header_value("Accept-Encoding").find("gzip") != std::string::npos;
    own.ranges.clear();
    own.headers.erase("Accept-Encoding");
    if (gzip && !monitor::is_loopback(own.remote_addr)) own.set_header("Accept-Encoding", "gzip");
    if (request.method == "POST") return Handled::Unhandled;
    send(gate.answer(call_of(request)), response);
    return Handled::Handled;
  });
  server.Post(R"([\s\S]*)",
              [&gate](const httplib::Request& request, httplib::Response& response,
                      const httplib::ContentReader& reader) { post(gate, request, response, reader); });
  server.set_error_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
    if (response.body.empty())
      send(failure(response.status, "this is no HTTP request that can be read"), response);
  });
}

}  // namespace

Listener::Listener(const Binding& binding, Gate& gate) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const bool tls = !binding.certificate.empty();
  if (tls) {
    for (const auto& file : {binding.certificate, binding.key}) base::read_text(file);
    server_ = std::make_unique<httplib::SSLServer>(binding.certificate.c_str(), binding.key.c_str());
    if (!server_->is_valid()) {
      throw base::InputError({binding.certificate.string()}, "this certificate and its key cannot be used",
                             "Give both in PEM, the key without a passphrase.");
    }
  } else {
    server_ = std::make_unique<httplib::Server>();
  }
  configure(*server_, gate);
  // The library's own options would let two servers share a port.
  const auto socket = std::make_shared<int>(-1);
  server_->set_socket_options([socket](int number) {
    const int yes = 1;
    ::setsockopt(number, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    *socket = number;
  });
  const std::string host =
      binding.host.starts_with('[') ? binding.host.substr(1, binding.host.size() - 2) : binding.host;
  const int port = binding.port == 0 ? server_->bind_to_any_port(host) : binding.port;
  if (binding.port == 0 ? port < 0 : !server_->bind_to_port(host, port)) {
    throw base::InputError({"--listen"},
                           "cannot listen on " + binding.host + ":" + std::to_string(binding.port),
                           "Choose an address of this machine, and a port that is free.");
  }
  ::listen(*socket, SOMAXCONN);  // The library lets only five connections wait.
  url_ = (tls ? "https://" : "http://") + binding.host + ":" + std::to_string(port);
  thread_ = std::thread([this] {
    server_->listen_after_bind();
    ended_ = true;
  });
  while (!server_->is_running() && !ended_) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

Listener::~Listener() {
  server_->stop();
  thread_.join();
}

}  // namespace closwright::server
