#include <fmt/core.h>

#include <map>

#include "audit/nccl/pairs.hpp"
#include "config/intent.hpp"
#include "formats/observed/host/adapters.hpp"

namespace closwright::audit::nccl {
namespace {

using End = formats::PerftestRun::End;

std::string address_of(const End& end) {
  if (end.address) return base::dotted(*end.address);
  return end.lid > 0 ? fmt::format("LID {}", end.lid) : "";
}

/// Whose an address is. One that two servers have, as a LID of two subnets may, is nobody's.
class Book {
 public:
  void learn(const std::string& address, const Node& node) {
    if (address.empty() || node.host.name.empty()) return;
    const auto [place, added] = owners_.try_emplace(address, node);
    if (!added && place->second.host.name != node.host.name) place->second = {};
  }

  /// For what is less sure than all that it has learned.
  void suppose(const std::string& address, const Node& node) {
    if (!address.empty() && !node.host.name.empty()) owners_.try_emplace(address, node);
  }

  [[nodiscard]] const Node* owner(const std::string& address) const {
    const auto found = owners_.find(address);
    return found == owners_.end() || found->second.host.name.empty() ? nullptr : &found->second;
  }

 private:
  std::map<std::string, Node> owners_;
};

void learn_from_hosts(const Subject& subject, Book& book) {
  for (const auto& seen : subject.all<formats::GidTable>()) {
    for (const formats::Gid& gid : seen.content->gids) {
      if (gid.ipv4) book.learn(base::dotted(*gid.ipv4), {seen.device, gid.device});
    }
  }
  for (const auto& seen : subject.all<formats::Adapters>()) {
    for (const formats::Adapter& adapter : seen.content->adapters) {
      for (const formats::AdapterPort& port : adapter.ports) {
        book.learn(address_of({.lid = port.lid}), {seen.device, adapter.name});
      }
    }
  }
}

void learn_from_plan(const Subject& subject, Book& book) {
  if (subject.intent() == nullptr) return;
  for (const config::Host& host : subject.intent()->hosts) {
    for (const config::Nic& nic : host.nics) {
      if (nic.address)
        book.suppose(base::dotted(nic.address->address),
                     {subject.names().server(host.server), nic.rdma_device});
    }
  }
}

/// A file's own name is no guide, since it often names both ends.
Device local_host(const Subject& subject, const End& end, const base::Location& where) {
  if (!end.host.empty()) return subject.names().device(end.host);
  const Device owner =
      subject.names().device(std::filesystem::path(where.file).parent_path().filename().string());
  return owner.is_server() ? owner : Device{};
}

}  // namespace

std::vector<PerftestPair> perftest_pairs(const Subject& subject) {
  std::vector<PerftestPair> pairs;
  Book book;
  for (const auto& seen : subject.all<formats::Perftest>()) {
    for (const formats::PerftestRun& run : seen.content->runs) {
      const base::Location where{seen.observation->where.file, run.line};
      pairs.push_back({&run, where, {local_host(subject, run.local, where), run.local.device}});
      book.learn(address_of(run.local), pairs.back().local);
    }
  }
  if (pairs.empty()) return pairs;
  learn_from_hosts(subject, book);
  for (PerftestPair& pair : pairs) {
    const End& end = pair.run->remote;
    if (end.host.empty()) continue;
    // The command does not tell the far adapter, which is most often the same as the near one.
    pair.remote = {subject.names().device(end.host), pair.local.adapter};
    if (pair.remote.host.is_server() || !base::parse_ipv4(end.host))
      book.suppose(address_of(end), pair.remote);
  }
  learn_from_plan(subject, book);
  const auto resolve = [&](const End& end, Node& node) {
    const std::string address = address_of(end);
    if (const Node* owner = book.owner(address)) {
      node = {owner->host, end.device.empty() ? owner->adapter : end.device};
    } else if (!address.empty() && (node.host.name.empty() || base::parse_ipv4(node.host.name))) {
      node = {{.name = address}};
    }
  };
  for (PerftestPair& pair : pairs) {
    resolve(pair.run->local, pair.local);
    resolve(pair.run->remote, pair.remote);
  }
  return pairs;
}

}  // namespace closwright::audit::nccl
