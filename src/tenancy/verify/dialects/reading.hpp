#pragma once

#include <functional>
#include <string_view>

#include "formats/observed/switch/config.hpp"
#include "tenancy/verify/device.hpp"

/// A statement is given its meaning, or is known to leave reachability alone, or becomes a doubt.
namespace closwright::tenancy::verify {

using formats::Statement;

struct NotUnderstood : std::exception {};

inline void require(bool understood) {
  if (!understood) throw NotUnderstood();
}

/// For assigning to. GCC 12 can lose the temporaries on the right of `(first ? a : b) = ...`.
template <class T>
T& one_of(bool first, T& a, T& b) {
  return first ? a : b;
}

// Each of these throws NotUnderstood.
std::uint32_t number_of(std::string_view word, std::uint32_t most = 0xffffffff);
std::uint32_t asn_of(std::string_view word);
Ipv4 address_of(std::string_view word);
Prefix prefix_of(std::string_view word);
Range protocol_of(std::string_view word);
Range ports_of(std::string_view word);  ///< "22", "ssh", "100-200" or "100:200".
std::uint32_t flag_of(std::string_view word);
bool permits(std::string_view word);

bool is_number(std::string_view word);
bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> starts);

/// The number that a name such as Vlan10 ends in.
int vlan_in(std::string_view name);

/// Goes through the words of a statement. What returns a value throws NotUnderstood if there is none.
class Words {
 public:
  Words(const Statement& statement, std::size_t from) : statement_(&statement), at_(from) {}

  [[nodiscard]] bool done() const { return at_ >= statement_->words.size(); }
  [[nodiscard]] std::string_view peek() const { return statement_->word(at_); }
  [[nodiscard]] bool sees(std::initializer_list<std::string_view> patterns) const {
    return statement_->is_any(patterns, at_);
  }

  /// Steps over the pattern's words if they come next.
  bool take(std::string_view pattern);
  bool take_any(std::initializer_list<std::string_view> patterns);
  const std::string& next();
  const std::string& last();

  /// "10.0.0.0/8", "10.0.0.0 8" or "10.0.0.0 255.0.0.0".
  Prefix prefix();

  /// "any", "host A", "A/8", or an address and its wildcard mask.
  Pattern addresses();

  /// "eq", "neq", "lt", "gt" or "range" with their ports. All ports if none of them comes next.
  std::vector<Range> ports();

 private:
  const Statement* statement_;
  std::size_t at_;
};

/// What one rule matches: each mix of its fields' values.
struct Match {
  Box box;
  std::vector<Range> source_ports{Range{}};
  std::vector<Range> destination_ports{Range{}};
  std::vector<Pattern> flags{Pattern{}};

  void established() { flags = {{ack_flag, ack_flag}, {rst_flag, rst_flag}}; }
  void add_to(Filter& filter, std::int64_t order, bool permit, Source at) const;
};

/// The reading of one file into a device.
struct Reading {
  Device& device;
  std::uint32_t file = 0;

  [[nodiscard]] Source at(const Statement& statement) const { return {file, statement.line}; }
  [[nodiscard]] Mention mention(std::string_view name, const Statement& statement) const {
    return {std::string(name), at(statement)};
  }

  /// Calls `read` for each child. One that it does not understand joins `doubts`, or else the device's.
  void each(const Statement& parent, const std::function<void(const Statement&)>& read,
            Doubts* doubts = nullptr) const;

  // Each makes what it does not find.
  [[nodiscard]] Interface& interface(std::string_view name, const Statement& statement) const;
  [[nodiscard]] Filter& filter(std::string_view name, const Statement& statement) const;
  [[nodiscard]] Vrf& vrf(std::string_view name, const Statement& statement) const;
  [[nodiscard]] Peer& peer(std::string_view name, const Statement& statement) const;

  /// From "[seq 5] permit 10.0.0.0/8 [ge 16] [le 24]", and the same in Huawei's and H3C's words.
  void prefix_list(const std::string& name, Words words) const;

  /// From "route-map NAME permit 10" or "route-policy NAME permit node 10", with what is below it.
  void route_map(const Statement& statement) const;

  /// From what follows the prefix: an interface, a next hop, or both, and their options.
  void static_route(std::string_view table, Prefix prefix, Words words, const Statement& statement) const;
};

void read_sonic(const Statement& root, const Reading& reading);
void read_cumulus(const Statement& root, const Reading& reading);
void read_frr(const Statement& root, const Reading& reading);
void read_eos(const Statement& root, const Reading& reading);
void read_huawei(const Statement& root, const Reading& reading);
void read_h3c(const Statement& root, const Reading& reading);

// These two go last, since they need the interfaces and VRFs.
void read_script(const Statement& root, const Reading& reading);
void read_nftables(const Statement& root, const Reading& reading);

// Parts of the above.
void read_eos_bgp(const Statement& router, const Reading& reading, bool frr);
void read_vrp_bgp(const Statement& router, const Reading& reading, bool comware);
void read_sonic_acls(const Statement& root, const Reading& reading);
void read_cumulus_vrf(const Statement& statement, const Reading& reading);

}  // namespace closwright::tenancy::verify
