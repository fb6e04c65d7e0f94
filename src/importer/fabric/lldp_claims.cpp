#include "importer/fabric/lldp_claims.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "base/text.hpp"

namespace closwright::importer::fabric {
namespace {

/// "1/0/3" of both "XGE1/0/3" and "Ten-GigabitEthernet1/0/3".
std::string_view numbers_of(std::string_view port) {
  return port.substr(port.find_last_not_of("0123456789/:") + 1);
}

/// From the surest sign down. At last any two will do: a port may be announced by an alias or a MAC address.
bool agree(const Cable& one, const Cable& other, int round) {
  if (round == 0) return one.a.port == other.b.port || one.b.port == other.a.port;
  return round == 2 || (numbers_of(one.a.port) == numbers_of(other.b.port) &&
                        numbers_of(one.b.port) == numbers_of(other.a.port));
}

std::string without_command_words(std::string stem) {
  constexpr std::array<std::string_view, 12> words{"show",   "display",   "lldpctl",    "lldpcli",
                                                   "lldp",   "neighbors", "neighbours", "neighbor",
                                                   "detail", "brief",     "table",      "json"};
  for (const std::string_view word : words) {
    const std::size_t at = base::lower(stem).find(word);
    if (at == std::string::npos) continue;
    const bool follows_name = stem.find_first_not_of("-_. ") < at;
    stem.erase(at, follows_name && word.starts_with("lldp") ? std::string::npos : word.size());
  }
  stem.erase(0, stem.find_first_not_of("-_. "));
  stem.erase(stem.find_last_not_of("-_. ") + 1);
  return stem;
}

}  // namespace

std::string device_of_file(const std::string& file, const std::set<std::string>& known) {
  const std::filesystem::path path = std::filesystem::absolute(file).lexically_normal();
  const std::string own = without_command_words(path.stem().string());
  const std::string folder = path.parent_path().filename().string();
  for (const std::string& name : {path.filename().string(), own, folder}) {
    if (known.contains(base::lower(name))) return name;
  }
  return own.empty() ? folder : own;
}

std::vector<Cable> pair_claims(std::vector<Cable> claims) {
  std::map<std::pair<int, int>, std::vector<std::size_t>> by_pair;
  std::vector<bool> spent(claims.size());
  for (std::size_t i = 0; i < claims.size(); ++i) {
    std::vector<std::size_t>& alike = by_pair[{claims[i].a.node, claims[i].b.node}];
    // One device may have been asked twice, in a short and a long form.
    spent[i] = std::ranges::any_of(alike, [&](std::size_t j) {
      return claims[j].a.port == claims[i].a.port ||
             (claims[j].origin != claims[i].origin && claims[j].b.port == claims[i].b.port);
    });
    if (!spent[i]) alike.push_back(i);
  }
  std::vector<bool> paired(claims.size());
  for (int round = 0; round < 3; ++round) {
    for (std::size_t i = 0; i < claims.size(); ++i) {
      Cable& claim = claims[i];
      if (spent[i] || paired[i]) continue;
      for (const std::size_t j : by_pair[{claim.b.node, claim.a.node}]) {
        if (j == i || spent[j] || paired[j] || !agree(claim, claims[j], round)) continue;
        claim.b.port = claims[j].a.port;
        if (!claim.speed) claim.speed = claims[j].speed;
        paired[i] = spent[j] = true;
        break;
      }
    }
  }
  std::vector<Cable> cables;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (!spent[i]) cables.push_back(std::move(claims[i]));
  }
  return cables;
}

}  // namespace closwright::importer::fabric
