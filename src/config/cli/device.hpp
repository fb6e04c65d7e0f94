#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/cli/tree.hpp"

/// What the vendors' command lines have in common.
namespace closwright::config::cli {

/// The ports of one speed that mark alike.
struct Profile {
  std::string name;
  base::Rate speed;
  std::optional<description::Marking> marking;
};

/// One switch, while its config is written.
class Device {
 public:
  Device(const Fabric& its_fabric, const Switch& itself, std::vector<std::string> port_names, Output& to);

  const Fabric& fabric;
  const Switch& self;
  const description::Pfc& pfc;
  Output& output;
  std::vector<std::string> names;  ///< By port.
  std::vector<int> lossless;       ///< Priorities.
  std::vector<int> data;
  std::vector<Profile> profiles;
  std::vector<std::size_t> profile_of;  ///< By port.
  Block config;

  void cannot(const std::string& setting, const std::string& remedy,
              base::Severity severity = base::Severity::warning) const;

  /// `value`, or the nearer end of the range that the command takes, which is then reported.
  [[nodiscard]] std::int64_t fit(std::string_view what, std::int64_t value, std::int64_t least,
                                 std::int64_t most) const;

  /// A time as a count of `step`; one that is no such multiple is rounded and reported.
  [[nodiscard]] std::int64_t steps(std::string_view what, base::Time time, base::Time step,
                                   std::int64_t least, std::int64_t most) const;

  [[nodiscard]] std::int64_t percent(const description::Marking& marking) const;

  /// Broadcom's chips take the powers of two from 1/128 to 8. Rounds down, which pauses sooner.
  [[nodiscard]] double power_of_two(double alpha) const;

  [[nodiscard]] int priority_of(int dscp) const;
  [[nodiscard]] base::Bytes resume_offset() const;

  /// A number from 0 for each port, which cabling other ports does not change.
  [[nodiscard]] int slot_of(const SwitchPort& port) const;

  /// For a port whose address has to be on a VLAN interface. They count down, away from the VLANs that
  /// switches take for their routed ports.
  [[nodiscard]] int vlan_of(const SwitchPort& port) const { return 4000 - slot_of(port); }

  /// Whether a port towards a bond is in this VRF; `none` is the default one.
  [[nodiscard]] bool has_bonds(std::uint32_t vrf) const;

  /// Whether another VRF of this switch imports this one's routes.
  [[nodiscard]] bool leaked(std::uint32_t vrf) const { return leaked_.at(vrf); }

  /// A VRF's networks, and its ports' own if it is leaked: a summary alone would lead to the null route.
  [[nodiscard]] std::vector<Prefix> announced(std::uint32_t vrf) const;

  /// The route targets of the VRFs on this switch whose routes `vrf` imports.
  [[nodiscard]] std::vector<std::string> local_imports(const Vrf& vrf) const;

  /// Reports a way of balancing that needs more than the switch's hash, where the dialect has none.
  void hash_only() const;

 private:
  int widest_split_ = 1;
  std::vector<bool> leaked_;
};

struct Vendor {
  const Syntax* syntax = nullptr;
  std::string_view software;  ///< What the syntax is for.
  std::vector<std::string> (*port_names)(const Fabric&, const Switch&) = nullptr;
  void (*build)(Device&) = nullptr;
  /// Looks for a port's MACsec keys in the config, once the base config is part of it.
  bool (*has_keys)(const Block& config, const std::string& port) = nullptr;
  std::string_view keys_remedy;
};

void write_switches(const Vendor& vendor, std::span<const Fabric* const> fabrics, Output& output);

/// For Huawei and H3C: the route policy BONDS, which of the direct routes lets only the bonded servers' own
/// through. `list` is their command that defines a prefix list, and `match` what `if-match` calls one.
void add_bond_policy(Device& device, std::string_view list, std::string_view match);

/// The first child whose line is `words`, or begins with them; nullptr if there is none.
const Block* find(const Block& parent, std::string_view words);

std::int64_t whole_gbps(base::Rate rate);
std::int64_t kibibytes(base::Bytes bytes);  ///< Rounded up.

/// "10.0.0.0 255.255.255.254"
std::string with_mask(Prefix prefix);

/// "0200-5e00-0101"
std::string grouped_mac(std::string_view mac, char separator);

/// "be", "af1" ... "cs7", as VRP and Comware call the queues.
std::string_view queue_name(int priority);

/// "ip", "tcp" ...
std::string_view protocol_of(const Rule& rule);

/// "eq 22" or "range 1 9"; empty for a rule that takes all ports.
std::string ports_of(const Rule& rule);

/// Adds a filter's rules in the form that VRP and Comware share, but for the words for `established`.
void add_rules(Block& acl, const Filter& filter, std::string_view established);

}  // namespace closwright::config::cli
