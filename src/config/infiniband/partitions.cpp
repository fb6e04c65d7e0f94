#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "config/infiniband/opensm.hpp"
#include "config/words.hpp"

namespace closwright::config::infiniband {
namespace {

using cluster::ServerId;

/// A tenant's id takes the low 12 of a key's 15 bits. The other three number its groups.
constexpr unsigned id_bits = 12;
constexpr std::size_t keys_per_tenant = 8;
static_assert(description::Tenant::last_id < 0xfff, "the last key of a tenant must not be the default one");

/// 1 stands for 256 bytes, and 5 for 4,096.
int mtu_code(base::Bytes mtu) {
  return static_cast<int>(
             std::bit_width(static_cast<std::uint64_t>(std::clamp<base::Bytes>(mtu, 256, 4096)))) -
         8;
}

bool is_open(const description::Allowance& allowance) {
  return std::ranges::any_of(allowance.ports, [](const description::PortRange& range) {
    return range.protocol == description::IpProtocol::any;
  });
}

class Partitions {
 public:
  explicit Partitions(const Manager& manager)
      : manager_(&manager),
        policy_(&manager.subnet.intent->policy),
        adapters_(manager.subnet.intent->hosts.size()),
        has_first_key_(adapters_.size()) {
    for (const Adapter& adapter : manager.subnet.adapters) adapters_[adapter.host->server].push_back(adapter);
  }

  std::string text() && {
    text_ =
        "# Limited members cannot reach each other. The subnet manager's own port reaches all, so run it\n"
        "# on a switch or on a server that no tenant controls.\n"
        "Default=0x7fff : ALL=limited, SELF=full ;\n";
    for (const tenancy::Member& member : policy_->members) {
      const auto present =
          std::ranges::find_if(member.servers, [&](ServerId id) { return !adapters_[id].empty(); });
      if (present == member.servers.end()) continue;
      level_ = manager_->engine_owns_levels ? 0 : adapters_[*present].front().nic->priority;
      text_ += '\n';
      if (member.groups.empty()) {
        add_full(member, 0, member.servers);
      } else {
        add_groups(member);
      }
      if (member.spec->service) add_users(member);
    }
    return std::move(text_);
  }

 private:
  /// One server to a line, and no more than eight ports: OpenSM reads 4,096 bytes of a line.
  void define(const tenancy::Member& member, std::size_t slot, std::string_view flags,
              const std::vector<ServerId>& servers, std::string_view membership) {
    std::string ports;
    std::string_view owner;
    std::size_t on_line = 0;
    for (const ServerId server : servers) {
      for (const Adapter& adapter : adapters_[server]) {
        const bool wraps = owner != adapter.host->name || on_line == 8;
        if (!ports.empty()) ports += wraps ? fmt::format(", # {:.64}\n", owner) : ",";
        if (wraps) on_line = 0;
        ports += fmt::format("{}{}={}", wraps ? "  " : " ", hex(adapter.guid()), membership);
        owner = adapter.host->name;
        ++on_line;
      }
    }
    if (ports.empty()) return;
    text_ += fmt::format("{:.31}=0x{:04x}{}, mtu={}, sl={} :\n{} ; # {:.64}\n", plain_word(member.spec->name),
                         (slot << id_bits) | static_cast<unsigned>(member.spec->id), flags,
                         mtu_code(manager_->subnet.fabric->spec->mtu), level_, ports, owner);
  }

  /// `indx0` holds for the ports of one definition. A server gets it with the first key that it is given.
  void add_full(const tenancy::Member& member, std::size_t slot, const std::vector<ServerId>& servers) {
    std::vector<ServerId> fresh;
    std::vector<ServerId> others;
    for (const ServerId server : servers) {
      (has_first_key_[server] ? others : fresh).push_back(server);
      has_first_key_[server] = true;
    }
    define(member, slot, ", indx0, ipoib", fresh, "full");
    define(member, slot, ", ipoib", others, "full");
  }

  void add_users(const tenancy::Member& service) {
    for (const tenancy::MemberId user : service.partners) {
      text_ += fmt::format("# Used by {:.64}\n", plain_word(policy_->members[user].spec->name));
      define(service, 0, "", policy_->members[user].servers, "limited");
    }
  }

  void add_groups(const tenancy::Member& member) {
    const description::Tenant& spec = *member.spec;
    const auto group = [&](const std::string& name) -> const std::vector<ServerId>& {
      const auto found =
          std::ranges::find_if(spec.groups, [&](const auto& entry) { return entry.first == name; });
      return member.groups.at(found - spec.groups.begin());
    };
    std::vector<std::pair<std::string, std::vector<ServerId>>> sets;
    sets.reserve(spec.groups.size());
    for (const auto& [name, servers] : spec.groups)
      sets.emplace_back("Group " + plain_word(name), group(name));

    std::set<std::pair<std::string, std::string>> open;
    for (const description::Allowance& allowance : spec.allow) {
      if (is_open(allowance)) open.emplace(allowance.from, allowance.to);
    }
    for (const auto& [from, to] : open) {
      if (from >= to || !open.contains({to, from})) continue;
      std::vector<ServerId> both;
      std::ranges::set_union(group(from), group(to), std::back_inserter(both));
      sets.emplace_back(fmt::format("Groups {} and {}", plain_word(from), plain_word(to)), std::move(both));
    }
    if (std::ranges::any_of(spec.allow, [&](const description::Allowance& rule) {
          return rule.from != rule.to &&
                 !(open.contains({rule.from, rule.to}) && open.contains({rule.to, rule.from}));
        })) {
      manager_->output.cannot(
          "an 'allow' that is limited to ports or to one direction", spec.name,
          "Those groups stay apart on InfiniBand. To join them, allow all traffic both ways.");
    }
    if (sets.size() > keys_per_tenant) {
      manager_->output.cannot(
          "more than 8 groups and joined pairs of groups in a tenant", spec.name,
          "The rest get no key, so their servers stay apart. Merge groups, or split the tenant.",
          base::Severity::error);
      sets.resize(keys_per_tenant);
    }
    for (std::size_t slot = 0; slot < sets.size(); ++slot) {
      text_ += fmt::format("# {:.200}\n", sets[slot].first);
      add_full(member, slot, sets[slot].second);
    }
  }

  const Manager* manager_;
  const tenancy::Policy* policy_;
  std::vector<std::vector<Adapter>> adapters_;  ///< By server.
  std::vector<bool> has_first_key_;
  int level_ = 0;
  std::string text_;
};

}  // namespace

std::string partitions_of(const Manager& manager) {
  const Fabric& fabric = *manager.subnet.fabric;
  if (fabric.isolated) return Partitions(manager).text();
  const auto data = std::ranges::find(fabric.classes, TrafficClass::Use::data, &TrafficClass::use);
  const int level = manager.engine_owns_levels || data == fabric.classes.end() ? 0 : data->priority;
  return fmt::format("Default=0x7fff, ipoib, mtu={}, sl={} : ALL=full ;\n", mtu_code(fabric.spec->mtu),
                     level);
}

}  // namespace closwright::config::infiniband
