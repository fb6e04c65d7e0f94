#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/schedulers/schedulers.hpp"
#include "config/words.hpp"

namespace closwright::config::schedulers {
namespace {

constexpr std::string_view tier_key = "fabric.topograph.run/tier-";
constexpr std::string_view domain_key = "accelerator.topograph.run/domain";
constexpr std::string_view tenant_key = "closwright/tenant";
constexpr std::size_t longest_value = 63;
constexpr std::size_t longest_name = 253;

/// At most 63 characters, with a letter or digit at both ends. A name that must change gets its FNV-1a hash
/// too, so that two stay two.
std::string label_value(const std::string& name) {
  if (name.size() <= longest_value && plain_word(name) == name && is_alphanumeric(name.front()) &&
      is_alphanumeric(name.back()))
    return name;
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  return fmt::format("{}{:.44}-{:016x}", is_alphanumeric(name.front()) ? "" : "x", plain_word(name), hash);
}

bool is_node_name(std::string_view name) {
  return name.size() <= longest_name && name.find('_') == std::string_view::npos &&
         std::ranges::all_of(base::split(name, '.'), [](std::string_view part) {
           return !part.empty() && is_alphanumeric(part.front()) && is_alphanumeric(part.back());
         });
}

/// KEY=VALUE sets a label, and KEY- removes it.
std::string label(std::string_view key, const std::string& value) {
  return value.empty() ? fmt::format(" {}-", key) : fmt::format(" {}={}", key, label_value(value));
}

std::string kueue_topology(std::size_t tiers, bool domains) {
  std::string text =
      "# Written by closwright. No real parser has checked this file.\n"
      "apiVersion: kueue.x-k8s.io/v1beta2\nkind: Topology\nmetadata:\n  name: closwright\nspec:\n  levels:\n";
  for (std::size_t tier = tiers; tier-- > 0;) text += fmt::format("    - nodeLabel: {}{}\n", tier_key, tier);
  if (domains) text += fmt::format("    - nodeLabel: {}\n", domain_key);
  return text + "    - nodeLabel: kubernetes.io/hostname\n";
}

void write_kubernetes(const Intent& intent, std::span<const Fabric* const> fabrics, Output& output) {
  const std::vector<Place> places = places_of(intent, fabrics);
  if (places.empty()) return;
  std::size_t tiers = 0;
  bool all_domains = true;
  for (const Place& place : places) tiers = std::max(tiers, place.groups.size());
  std::string text =
      "#!/bin/sh\n"
      "# Written by closwright. No Kubernetes cluster has checked these labels.\n"
      "# Run it as often as you like. Its arguments, such as --context NAME, go to kubectl.\n"
      "status=0\n";
  for (const Place& place : places) {
    const Host& host = *place.host;
    if (!is_node_name(host.name)) {
      output.cannot("a node name that is no DNS name", host.name,
                    "It gets no labels. Rename it in the inventory.");
      continue;
    }
    const std::string domain = domain_name(intent, host);
    all_domains = all_domains && !domain.empty();
    text += fmt::format("kubectl \"$@\" label --overwrite node {}", base::lower(host.name));
    // Kueue passes over a node that lacks a level, so a lower fabric repeats its top.
    for (std::size_t tier = 0; tier < tiers; ++tier)
      text +=
          label(fmt::format("{}{}", tier_key, tier), place.groups[std::min(tier, place.groups.size() - 1)]);
    if (!domain.empty()) text += label(domain_key, domain);
    text += label(tenant_key, host.member == none ? "" : intent.policy.members[host.member].spec->name);
    text += " || status=1\n";
  }
  output.files.push_back({"label-nodes.sh", "", text + "exit \"$status\"\n", true});
  output.files.push_back({"kueue-topology.yaml", "", kueue_topology(tiers, all_domains)});
}

}  // namespace

Target kubernetes_target() {
  return {.name = "kubernetes",
          .suits = is_any,
          .write = write_kubernetes,
          .apply = "Run label-nodes.sh; for Kueue, 'kubectl apply -f kueue-topology.yaml'."};
}

}  // namespace closwright::config::schedulers
