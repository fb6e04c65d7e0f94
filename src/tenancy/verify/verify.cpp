#include "tenancy/verify/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "description/bridges.hpp"
#include "formats/observed/switch/opensm.hpp"
#include "formats/observed/terminal.hpp"
#include "tenancy/verify/dialects/reading.hpp"
#include "tenancy/verify/judge.hpp"
#include "tenancy/verify/partitions.hpp"

namespace closwright::tenancy::verify {
namespace {

using base::Severity;
using formats::Observation;
using formats::SwitchConfig;
using Configs = std::vector<Observation*>;

/// In the order of Dialect.
constexpr std::array dialect_readers{read_sonic,  read_cumulus, read_frr,      read_eos,
                                     read_huawei, read_h3c,     read_nftables, read_script};

Dialect dialect_of(const Observation* seen) { return seen->as<SwitchConfig>()->dialect; }

/// A switch has one config that names its ports. FRR's files may come with it, or stand alone.
int rank_of(const Observation* seen) {
  constexpr std::array later{Dialect::frr, Dialect::shell, Dialect::nftables};
  return static_cast<int>(std::ranges::find(later, dialect_of(seen)) - later.begin() + 1) % 4;
}

std::string plain(std::string_view name) {
  std::string text = base::lower(name);
  std::ranges::replace(text, '_', '-');
  return text;
}

class Verifier {
 public:
  Verifier(const Site& site, std::vector<Observation>& configs, Result& result)
      : site_(site), configs_(configs), result_(result), wishes_(site.policy) {}

  void run() {
    assign();
    for (const Cabling& fabric : site_.fabrics) {
      result_.fabrics.push_back({fabric.name});
      const std::size_t doubts = result_.doubts.size();
      const auto cases = std::ssize(result_.cases);
      judge(fabric);
      const auto own = std::span(result_.cases).subspan(cases);
      std::string& verdict = result_.fabrics.back().verdict;
      verdict = fabric.kind == Cabling::Kind::left_open ? "left-open" : "apart";
      if (result_.doubts.size() > doubts) verdict = "not-proved";
      if (std::ranges::count(own, Case::How::missing, &Case::how) < std::ssize(own)) verdict = "leaks";
    }
    if (std::ranges::count(result_.fabrics, "left-open", &FabricResult::verdict) ==
        std::ssize(result_.fabrics))
      result_.doubts.push_back({"No fabric keeps tenants apart", "isolation: none"});
  }

 private:
  /// By the host name inside, or else by the name of the file or of its folder.
  void assign() {
    Named<const Cabling::Switch*> known;
    for (const auto field : {&Cabling::Switch::name, &Cabling::Switch::planned}) {
      for (const Cabling& fabric : site_.fabrics) {
        for (const Cabling::Switch& each : fabric.switches) known.emplace(plain(each.*field), &each);
      }
    }
    std::vector<std::string> unused;
    for (Observation& seen : configs_) {
      if (seen.as<SwitchConfig>() == nullptr) continue;
      const std::filesystem::path path = seen.where.file;
      const std::array names{seen.device, seen.device.substr(0, seen.device.find('.')), path.stem().string(),
                             path.parent_path().filename().string()};
      const auto name =
          std::ranges::find_if(names, [&](const std::string& each) { return known.contains(plain(each)); });
      if (name != names.end()) {
        by_switch_[known.at(plain(*name))].push_back(&seen);
      } else if (dialect_of(&seen) != Dialect::shell) {
        unused.push_back(seen.where.file);
      }
    }
    if (unused.empty()) return;
    result_.findings.push_back(
        {"config-unused", Severity::warning, "Some configs are for no switch of the plan, and were not used.",
         std::move(unused), "Give real names in the inventory, or name each file after its switch."});
  }

  Device read(const Cabling::Switch& box, Configs& files) {
    std::ranges::stable_sort(files, {}, rank_of);
    Device device;
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (i > 0 && rank_of(files[i]) == rank_of(files[i - 1]) && rank_of(files[i]) < 2) {
        throw base::InputError(
            files[i]->where,
            fmt::format("this is a second config for {}, after {}", box.name, files[i - 1]->where.text()),
            "Name the folder of one dialect, such as configs/sonic.");
      }
      const Reading reading{device, result_.add_file(files[i]->where.file)};
      if (i == 0) device.at = device.vrfs[main_vrf].at = {reading.file, files[i]->where.line};
      dialect_readers.at(static_cast<std::size_t>(dialect_of(files[i])))(files[i]->as<SwitchConfig>()->root,
                                                                         reading);
    }
    result_.fabrics.back().configs += static_cast<int>(files.size());
    return device;
  }

  void judge_routed(const Cabling& fabric) {
    std::vector<Device> devices(fabric.switches.size());
    std::vector<std::vector<std::string>> names(devices.size());
    for (std::uint32_t id = 0; id < devices.size(); ++id) {
      Configs& files = by_switch_[&fabric.switches[id]];
      if (std::ranges::none_of(files, [](const Observation* seen) { return rank_of(seen) < 2; })) {
        result_.doubts.push_back({"A switch has no config", fabric.switches[id].name});
        continue;
      }
      devices[id] = read(fabric.switches[id], files);
      names[id] = fabric.port_names(id, dialect_of(files.front()));
      for (Observation* seen : files) seen->content.reset();
    }
    if (result_.fabrics.back().configs == 0) return;
    try {
      Network network(fabric, std::move(devices), names, result_.doubts);
      Forwarding forwarding(network, result_.doubts);
      Judge(forwarding, wishes_, result_).run();
    } catch (const TooIntricate&) {
      result_.doubts.push_back({"The rules cut packets into too many classes to go through", fabric.name});
    }
  }

  /// The one in the subnet's folder, or else the only one.
  template <class Content>
  [[nodiscard]] const Observation* file_for(const Cabling::Subnet& subnet) const {
    std::vector<const Observation*> all;
    std::vector<const Observation*> own;
    for (const Observation& seen : configs_) {
      if (seen.as<Content>() == nullptr) continue;
      all.push_back(&seen);
      if (('/' + std::filesystem::path(seen.where.file).parent_path().string())
              .ends_with('/' + subnet.folder))
        own.push_back(&seen);
    }
    if (own.size() > 1) {
      throw base::InputError(
          own[1]->where,
          fmt::format("this is a second such file for {}, after {}", subnet.folder, own[0]->where.file),
          "Name the one that OpenSM reads.");
    }
    if (!own.empty()) return own.front();
    return all.size() == 1 ? all.front() : nullptr;
  }

  void judge(const Cabling& fabric) {
    if (fabric.kind == Cabling::Kind::routed) judge_routed(fabric);
    if (fabric.kind == Cabling::Kind::scheduled)
      result_.doubts.push_back({"The configs of a scheduled fabric cannot be read", fabric.name});
    if (fabric.kind == Cabling::Kind::left_open) {
      result_.findings.push_back(
          {"fabric-left-open",
           Severity::warning,
           fmt::format("All servers on {} reach each other. It is left out of the proof and the counts.",
                       fabric.name),
           {fabric.name},
           "Keep tenants apart there by other means, or take out 'isolation: none'."});
    }
    for (const Cabling::Subnet& subnet : fabric.subnets) {
      const Observation* partitions = file_for<formats::Partitions>(subnet);
      const Observation* options = file_for<formats::OpensmOptions>(subnet);
      if (partitions == nullptr) {
        result_.doubts.push_back(
            {"A subnet has no partitions.conf of its own, and without one all ports reach each other",
             subnet.folder});
        continue;
      }
      result_.fabrics.back().configs += options != nullptr ? 2 : 1;
      judge_partitions(subnet, *partitions, options, wishes_, result_);
    }
  }

  const Site& site_;
  std::vector<Observation>& configs_;
  Result& result_;
  Wishes wishes_;
  std::map<const Cabling::Switch*, Configs> by_switch_;
};

/// Ways between servers that no switch's config governs.
void report_other_ways(const Site& site, base::Findings& findings) {
  std::vector<std::string> shared;
  for (const cluster::IdRange& domain : site.cluster.domains) {
    std::set<MemberId> owners;
    for (ServerId server = domain.first; server < domain.end; ++server)
      owners.insert(site.policy.owner[server]);
    owners.erase(none);
    if (owners.size() < 2) continue;
    for (ServerId server = domain.first; server < domain.end; ++server) {
      if (site.policy.owner[server] != none) shared.push_back(site.cluster.servers[server].name);
    }
  }
  if (!shared.empty()) {
    std::string message = fmt::format(
        "Tenants share the NVLink domains of {}. No config that was read keeps their GPUs apart there.",
        base::join(shared, "and", 6));
    findings.push_back({"nvlink-shared", Severity::warning, std::move(message), std::move(shared),
                        "Give each tenant whole domains, or an NVLink partition of its own."});
  }
  if (!site.description.bridges) return;
  for (const description::Bridge& bridge : site.description.bridges->all) {
    findings.push_back(
        {"bridge-not-proved",
         Severity::warning,
         fmt::format(
             "The servers of the bridge {} pass traffic between fabrics. What they pass on is not checked.",
             bridge.name),
         {bridge.name},
         "Let them belong to one tenant, or filter on them."});
  }
}

}  // namespace

std::vector<Observation> observe_text(const std::string& path, const std::string& text) {
  const std::vector<formats::Line> lines = formats::lines_of(text);
  const formats::Capture capture{path, {}, {}, lines};
  for (const formats::Reader* reader :
       {&formats::switch_config_reader, &formats::opensm_options_reader, &formats::partitions_reader}) {
    if (lines.empty() || !reader->recognises(capture)) continue;
    std::vector<Observation> seen{{std::string(reader->kind), capture.at(lines.front())}};
    reader->read(capture, seen.front());
    return seen;
  }
  return {};
}

Result verify(const Site& site, std::vector<Observation> configs) {
  Result result(site.cluster.servers.size());
  for (const Observation& seen : configs) {
    result.findings.insert(result.findings.end(), seen.findings.begin(), seen.findings.end());
    if (seen.kind == "unknown" && !seen.findings.empty())
      result.doubts.push_back({"A file cannot be read", seen.where.file});
  }
  Verifier(site, configs, result).run();
  report_other_ways(site, result.findings);
  return result;
}

}  // namespace closwright::tenancy::verify
