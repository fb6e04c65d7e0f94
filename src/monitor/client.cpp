#include "monitor/client.hpp"

#include <httplib.h>

#include <algorithm>
#include <csignal>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/ipv4.hpp"
#include "base/json.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "monitor/wire.hpp"

namespace closwright::monitor {
namespace {

bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c > ' ' && c < 127; });
}

std::string encoded(const Client::Parameters& parameters) {
  std::string text;
  for (const auto& [key, value] : parameters) {
    if (!text.empty()) text += '&';
    text += httplib::detail::encode_query_param(key);
    text += '=';
    text += httplib::detail::encode_query_param(value);
  }
  return text;
}

std::string cause_of(httplib::Error error, bool tls) {
  switch (error) {
    case httplib::Error::Connection:
      return "no connection could be made";
    case httplib::Error::SSLConnection:
      return "TLS could not be set up; does it speak plain http://?";
    case httplib::Error::SSLLoadingCerts:
      return "the authority's file holds no certificate in PEM";
    case httplib::Error::SSLServerVerification:
      return "its certificate has expired, is for another name, or is of an authority that is not trusted "
             "here";
    case httplib::Error::Read:
    case httplib::Error::Write:
      return tls ? "it hung up or took too long" : "it hung up or took too long; does it need https://?";
    default:
      return httplib::to_string(error);
  }
}

/// A refusal of `serve` as a sentence, and any other body as it is.
std::string in_words(const std::string& body) {
  if (body.size() > 2'000) return body;
  const base::Json json = base::Json::parse(body, nullptr, false);
  const auto has = [&](const char* key) { return json.contains(key) && json.at(key).is_string(); };
  if (!has("error") || !has("remedy")) return body;
  return json.at("error").get<std::string>() + ". " + json.at("remedy").get<std::string>();
}

}  // namespace

bool is_loopback(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string name = base::lower(host);
  const std::optional<base::Ipv4> address = base::parse_ipv4(name);
  return name == "localhost" || name == "::1" || (address && *address >> 24U == 127);
}

std::string_view without_port(std::string_view authority) {
  return authority.ends_with(']') ? authority : authority.substr(0, authority.rfind(':'));
}

std::string Reply::problem() const {
  const std::string start = base::printable(base::trim(in_words(body).substr(0, 400)));
  return status == 0 ? start : "status " + std::to_string(status) + " " + start;
}

Client::Client(Endpoint endpoint) : endpoint_(std::move(endpoint)) {
  const std::string& url = endpoint_.url;
  const bool tls = url.starts_with("https://");
  const std::size_t start = std::min<std::size_t>(tls ? 8 : 7, url.size());
  origin_ = url.substr(0, url.find_first_of("/?#", start));
  prefix_ = url.substr(origin_.size());
  const std::string_view authority = std::string_view(origin_).substr(start);
  const std::string_view host = without_port(authority);
  if ((!tls && !url.starts_with("http://")) || !is_word(url) || host.empty() ||
      authority.find('@') != std::string::npos) {
    throw base::InputError({url}, "this is no URL that can be used",
                           "Write one such as http://127.0.0.1:9470, without a user or password.");
  }
  if (host.size() < authority.size()) {
    base::located({url}, "port",
                  [&] { return base::parse_integer(authority.substr(host.size() + 1), 1, 65535); });
  }
  if (!endpoint_.ca_file.empty()) base::read_text(endpoint_.ca_file);
  // The library writes to sockets without MSG_NOSIGNAL.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  if (endpoint_.token_file.empty()) return;
  token_ = base::trim(base::read_text(endpoint_.token_file));
  if (!is_word(token_)) {
    throw base::InputError({endpoint_.token_file.string()}, "this is not one token",
                           "The file holds the token alone, on one line.");
  }
  if (!tls && !is_loopback(host)) {
    throw base::InputError({url}, "the token would cross the network in the clear", "Use https://.");
  }
}

Reply Client::request(const char* method, const std::string& path, const std::string& body,
                      const std::string& type) const {
  httplib::Client client(origin_);
  client.set_connection_timeout(endpoint_.timeout);
  client.set_read_timeout(endpoint_.timeout);
  client.set_write_timeout(endpoint_.timeout);
  client.set_tcp_nodelay(true);
  client.set_url_encode(false);
  if (!endpoint_.ca_file.empty()) client.set_ca_cert_path(endpoint_.ca_file.string());
  if (!token_.empty()) client.set_bearer_token_auth(token_);
  httplib::Request request;
  request.method = method;
  request.path = prefix_ + (prefix_.ends_with('/') && path.starts_with('/') ? path.substr(1) : path);
  if (!request.path.starts_with('/')) request.path.insert(0, "/");
  request.body = body;
  if (!type.empty()) request.set_header("Content-Type", type);
  httplib::Result result = client.send(request);
  if (!result)
    return {
        0, "no answer from " + origin_ + " (" + cause_of(result.error(), origin_.starts_with("https")) + ")"};
  return {result->status, std::move(result->body)};
}

Reply Client::get(const std::string& path, const Parameters& parameters) const {
  return request("GET", parameters.empty() ? path : path + "?" + encoded(parameters), "", "");
}

Reply Client::post(const std::string& path, const std::string& body, const std::string& type) const {
  return request("POST", path, body, type);
}

Reply Client::post_form(const std::string& path, const Parameters& parameters) const {
  return post(path, encoded(parameters), "application/x-www-form-urlencoded");
}

Reply Client::send(const Batch& batch) const {
  Reply reply = post("/api/v1/samples", to_wire(batch));
  // Many a server says 200 to anything, and the batch would be lost in silence.
  if (reply.ok() && reply.body.find(R"("repeat")") == std::string::npos)
    return {0, url() + " answers, but not as 'closwright serve' does. Check the URL."};
  return reply;
}

}  // namespace closwright::monitor
