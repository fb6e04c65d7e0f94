#include "audit/lossless/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace closwright::audit::lossless {
namespace {

/// The planned RDMA devices that `list` leaves out, of the first fabric on which it names any.
std::vector<std::string> left_out(const Server& server, const std::string& list) {
  const std::vector<config::Nic>& nics = server.planned->nics;
  const auto used = std::ranges::find_if(nics, [&](const config::Nic& nic) {
    return !nic.rdma_device.empty() && server.nccl_uses(nic.rdma_device);
  });
  if (used == nics.end()) return {};
  std::vector<std::string> unused;
  std::size_t planned = 0;
  for (const config::Nic& nic : nics) {
    if (nic.fabric != used->fabric || nic.standby) continue;
    ++planned;
    if (!server.nccl_uses(nic.rdma_device)) unused.push_back(nic.rdma_device);
  }
  // Where the names are only assumed, a list is wrong only if it is exact and holds nothing but some of them.
  const bool subset = list.starts_with('=') && base::split(list, ',').size() + unused.size() == planned;
  if (used->names_assumed && !subset) unused.clear();
  return unused;
}

}  // namespace

void check_variables(const Subject& subject, const Site& site, Tally& tally) {
  if (site.intent == nullptr) return;
  std::set<std::string> files;
  for (const formats::Observation& observation : subject.observations.all) {
    if (observation.kind == "nccl-variables") files.insert(observation.where.file);
  }
  const auto has_rdma = [&](const config::Nic& nic) {
    return site.intent->fabrics[nic.fabric].spec->transport != description::Transport::tcp;
  };
  for (const Server& server : site.servers) {
    if (server.planned == nullptr || !std::ranges::all_of(server.planned->nics, has_rdma)) continue;
    const Stated* off = server.variable("NCCL_IB_DISABLE");
    if (off != nullptr && off->text == "1" && files.contains(off->where.file)) {
      tally.add(
          {"drift", Severity::warning, "sockets",
           "NCCL_IB_DISABLE is 1, which turns off NCCL's own RDMA transport. Without a network plugin it "
           "uses sockets.",
           "Remove the variable."},
          {server.name, "", {off->where}});
    }
    const Stated* list = server.variable("NCCL_IB_HCA");
    if (list == nullptr || !files.contains(list->where.file)) continue;
    if (const std::vector<std::string> unused = left_out(server, list->text); !unused.empty()) {
      tally.add({"drift", Severity::warning, "adapters",
                 fmt::format("NCCL_IB_HCA leaves out the planned {}.", base::join(unused)),
                 "Name every compute adapter in it."},
                {server.name, "", {list->where}});
    }
  }
}

}  // namespace closwright::audit::lossless
