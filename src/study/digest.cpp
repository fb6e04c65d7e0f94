#include "study/digest.hpp"

#include <fmt/core.h>
#include <nettle/sha2.h>

#include <array>
#include <fstream>

namespace closwright::study {
namespace {

class Sha256 {
 public:
  Sha256() { sha256_init(&state_); }

  void add(std::string_view bytes) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): the library takes unsigned bytes.
    sha256_update(&state_, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  }

  std::string finish() {
    std::array<std::uint8_t, SHA256_DIGEST_SIZE> bytes{};
    sha256_digest(&state_, bytes.size(), bytes.data());
    std::string text;
    for (const std::uint8_t byte : bytes) text += fmt::format("{:02x}", byte);
    return text;
  }

 private:
  sha256_ctx state_{};
};

}  // namespace

std::string digest(std::span<const std::string> parts) {
  Sha256 hash;
  for (const std::string& part : parts) {
    hash.add(fmt::format("{}:", part.size()));
    hash.add(part);
  }
  return hash.finish();
}

std::string text_digest(std::string_view text) {
  Sha256 hash;
  hash.add(text);
  return hash.finish();
}

std::optional<std::string> file_digest(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65536> block{};
  Sha256 hash;
  while (file) {
    file.read(block.data(), block.size());
    hash.add({block.data(), static_cast<std::size_t>(file.gcount())});
  }
  return file.eof() && !file.bad() ? std::optional(hash.finish()) : std::nullopt;
}

}  // namespace closwright::study
