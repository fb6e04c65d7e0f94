#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The many ways in which people and programs write one device or port.
namespace closwright::audit {

/// Equal for names that differ in case, zero padding and separators: "GPU-007" and "gpu7" give "gpu7".
std::string name_key(std::string_view name);

/// "gpu7" of "gpu7.example.org". An IP address stays whole.
std::string_view without_domain(std::string_view name);

/// A port's name taken apart. Abbreviations are written out: "Et1/1" is "ethernet" with 1 and 1.
struct PortSpelling {
  std::string stem;  ///< In lower case, such as "swp", "400ge" or "mlx5". Empty for "7" and "Port 7".
  std::vector<int> numbers;
  std::optional<int>
      part;          ///< Of a broken-out port, from 0, where the name marks it: swp1s0, etp1a, 1/0/1:1.
  std::string rest;  ///< What follows the numbers and is no part.

  /// Equal for two spellings of one name.
  [[nodiscard]] std::string key() const;
};

PortSpelling spell_port(std::string_view name);

inline std::string port_key(std::string_view name) { return spell_port(name).key(); }

/// Orders "leaf-2" before "leaf-10".
bool naturally_before(std::string_view a, std::string_view b);

}  // namespace closwright::audit
