#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "base/finding.hpp"
#include "tenancy/verify/device.hpp"
#include "tenancy/verify/wishes.hpp"

namespace closwright::tenancy::verify {

struct Step {
  std::string place;
  std::string action;
  Source at;
};

/// Leaks, or missing connections, that one line causes for one member's servers.
struct Case {
  enum class How : std::uint8_t { direct, reflected, relayed, tunnel, missing };

  How how = How::direct;
  std::string fabric;
  Source at;
  Servers senders;
  Servers receivers;

  // One example.
  cluster::ServerId from = cluster::none;
  cluster::ServerId to = cluster::none;  ///< None for a tunnel's end.
  std::string packet;
  std::vector<Step> path;
};

struct Partition {
  Servers full;
  Servers limited;
};

struct FabricResult {
  std::string name;
  std::string verdict;
  int configs = 0;
  std::map<std::string, std::map<int, Partition>> partitions;  ///< By subnet and PKey.
};

struct Result {
  explicit Result(std::size_t servers)
      : reached(servers, Servers(servers)), leaking(reached), missing(reached) {}

  /// A case with an empty `packet` is new, and lacks its example.
  Case& case_of(Case::How how, MemberId member, Source at) {
    const auto [entry, is_new] = index_.try_emplace({fabrics.size(), how, member, at}, cases.size());
    if (is_new)
      cases.push_back({how, fabrics.back().name, at, Servers(reached.size()), Servers(reached.size())});
    return cases[entry->second];
  }

  std::uint32_t add_file(const std::string& path) {
    files.push_back(path);
    return static_cast<std::uint32_t>(files.size() - 1);
  }

  /// "file:line", or empty.
  [[nodiscard]] std::string show(Source at) const {
    return at.file == 0 ? "" : files[at.file] + ':' + std::to_string(at.line);
  }

  // By sender. Whether a server is in its own set means nothing.
  std::vector<Servers> reached;
  std::vector<Servers> leaking;
  std::vector<Servers> missing;

  std::vector<std::string> files{""};
  std::vector<Case> cases;
  Doubts doubts;
  std::vector<FabricResult> fabrics;  ///< The last is the one at work.
  base::Findings findings;

 private:
  std::map<std::tuple<std::size_t, Case::How, MemberId, Source>, std::size_t> index_;
};

}  // namespace closwright::tenancy::verify
