#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <thread>

#include "server/gate.hpp"

namespace httplib {
class Server;
}

namespace closwright::server {

struct Binding {
  std::string host = "127.0.0.1";
  int port = 0;  ///< 0 for any free one.
  std::filesystem::path certificate;
  std::filesystem::path key;
};

/// Answers requests from when it is made. Its end waits for those under way.
class Listener {
 public:
  /// Throws InputError.
  Listener(const Binding& binding, Gate& gate);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::atomic<bool> ended_ = false;
  std::thread thread_;
};

}  // namespace closwright::server
