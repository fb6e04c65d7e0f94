#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "config/target.hpp"

/// The list of all addresses: written as addresses.csv, and read back to keep them.
namespace closwright::config {

/// What an address is given to. The device and port are the plan's.
struct Holder {
  std::string fabric;
  std::string kind;  ///< loopback, asn, link, subnet or nic.
  std::string device;
  std::string port;  ///< For a subnet, the rail.

  [[nodiscard]] std::string key() const { return fabric + '\n' + kind + '\n' + device + '\n' + port; }
  [[nodiscard]] std::string text() const;
};

/// Visits every address and AS number, as text, with the real name of its device.
void visit_addresses(
    const Intent& intent, const Fabric& fabric,
    const std::function<void(const Holder&, const std::string& name, const std::string& value)>& visit);

class Ledger {
 public:
  struct Entry {
    std::uint32_t value = 0;
    base::Location where;
    bool used = false;
  };

  /// Reads what `config.addresses` names, if anything.
  explicit Ledger(Intent& intent);

  [[nodiscard]] Entry* find(const Holder& holder);

  /// Says how many rows `find` was never asked for.
  void report_unused(base::Findings& findings) const;

 private:
  std::unordered_map<std::string, Entry> entries_;
};

Target addresses_target();

}  // namespace closwright::config
