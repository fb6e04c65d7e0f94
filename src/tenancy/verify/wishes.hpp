#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <vector>

#include "tenancy/policy.hpp"
#include "tenancy/verify/packets.hpp"

namespace closwright::tenancy::verify {

/// A set of servers.
class Servers {
 public:
  explicit Servers(std::size_t count = 0) : words_((count + 63) / 64) {}

  [[nodiscard]] bool has(cluster::ServerId id) const { return ((words_[id / 64] >> (id % 64)) & 1U) != 0; }
  void add(cluster::ServerId id) { words_[id / 64] |= std::uint64_t{1} << (id % 64); }
  void remove(cluster::ServerId id) { words_[id / 64] &= ~(std::uint64_t{1} << (id % 64)); }

  void add(const Servers& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }

  void remove(const Servers& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
  }

  /// In rising order.
  [[nodiscard]] std::vector<cluster::ServerId> list() const {
    std::vector<cluster::ServerId> ids;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1)
        ids.push_back(static_cast<cluster::ServerId>((i * 64) + std::countr_zero(word)));
    }
    return ids;
  }

  auto operator<=>(const Servers&) const = default;

 private:
  std::vector<std::uint64_t> words_;
};

/// What the description wants to pass between any two servers.
struct Wishes {
  /// Servers with the same rights: the free ones, a group, or those of a member that are in no group.
  struct Kind {
    MemberId member = cluster::none;
    Servers open;                            ///< Those that it may send anything to,
    Servers wanted;                          ///< and anything at all.
    std::map<std::uint32_t, Boxes> limited;  ///< By the kind of the others: protocols and ports.
  };

  explicit Wishes(const Policy& of);

  [[nodiscard]] const Kind& of(cluster::ServerId server) const { return kinds[kind_of[server]]; }
  [[nodiscard]] std::size_t servers() const { return kind_of.size(); }
  [[nodiscard]] const Boxes& allowed(cluster::ServerId from, cluster::ServerId to) const;

  const Policy* policy;
  std::vector<Kind> kinds;
  std::vector<std::uint32_t> kind_of;  ///< By server.
};

}  // namespace closwright::tenancy::verify
