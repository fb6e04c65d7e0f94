#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <mutex>

#include "server/route.hpp"

namespace closwright::server {

/// A file of lines "ROLE TOKEN [NAME]". Any thread may call it.
class Tokens {
 public:
  /// Throws InputError, whose message never holds a token.
  explicit Tokens(std::filesystem::path file);

  /// Reads the file again if it has changed. Throws InputError, and keeps the old tokens.
  void follow();

  /// Nobody, for an unknown token. The time that it takes tells nothing of the known ones.
  [[nodiscard]] Caller caller(std::string_view token) const;

 private:
  using Digest = std::array<std::uint8_t, 32>;
  using Known = std::vector<std::pair<Digest, Caller>>;

  static Digest digest_of(std::string_view token);

  std::filesystem::path file_;
  std::string stamp_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Known> known_;
};

}  // namespace closwright::server
