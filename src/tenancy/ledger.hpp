#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "tenancy/edit.hpp"

namespace closwright::tenancy {

/// A description's file with its log of changes. While one that may write lives, others wait to be made, in
/// this process or another.
class Ledger {
 public:
  enum class Access : std::uint8_t { read, write };

  /// Throws InputError if the file cannot be opened so.
  Ledger(std::filesystem::path file, Access access);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] const std::filesystem::path& log() const { return log_; }

  /// The ids of removed tenants, the oldest first. Lines of the log that cannot be read are reported.
  [[nodiscard]] std::vector<int> freed_ids(base::Findings& findings) const;

  /// Logs the edit, and publishes `bytes`; or else throws InputError and changes nothing.
  void commit(const Edit& edit, const std::string& user, std::string bytes);

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { reset(-1); }
    void reset(int number);
    [[nodiscard]] int get() const { return number_; }

   private:
    int number_ = -1;
  };

  void open_current(Access access);

  std::filesystem::path file_;
  std::filesystem::path log_;
  Descriptor descriptor_;
  std::string bytes_;
};

/// The login name of whoever runs this process.
std::string current_user();

}  // namespace closwright::tenancy
