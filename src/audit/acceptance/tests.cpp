#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "audit/acceptance/bridges.hpp"
#include "audit/acceptance/criteria.hpp"
#include "audit/nccl/bench.hpp"
#include "audit/nccl/pairs.hpp"
#include "base/text.hpp"
#include "formats/observed/host/adapters.hpp"

namespace closwright::audit::acceptance {
namespace {

/// A run of perftest between two NICs that are known for certain.
struct Test {
  std::array<Id, 2> ends;
  const formats::PerftestRun* run = nullptr;
  base::Location where;
};

struct Tests {
  std::vector<Test> known;
  std::vector<base::Location> unknown;
};

/// The command names the far server but not its NIC, so only an address tells the far end.
Tests find_tests(const Case& given) {
  const Site& site = given.site;
  const std::vector<nccl::PerftestPair> pairs = nccl::perftest_pairs(given.subject);
  std::map<base::Ipv4, Id> addresses;
  const auto learn = [&](std::optional<base::Ipv4> address, Id end) {
    if (!address || end == none) return;
    if (Id& owner = addresses.emplace(*address, end).first->second; owner != end) owner = none;
  };
  for (const auto& seen : given.subject.all<formats::GidTable>()) {
    for (const formats::Gid& gid : seen.content->gids) {
      const Id end = site.by_name(seen.device, gid.interface);
      learn(gid.ipv4, end != none ? end : site.by_name(seen.device, gid.device));
    }
  }
  const auto by_name = [&](const nccl::PerftestPair& pair) {
    return site.by_name(pair.local.host, pair.run->local.device);
  };
  for (const nccl::PerftestPair& pair : pairs) learn(pair.run->local.address, by_name(pair));
  const auto by_address = [&](const formats::PerftestRun::End& end) {
    const auto found = end.address ? addresses.find(*end.address) : addresses.end();
    return found != addresses.end() ? found->second : site.nic_by_lid(end.lid);
  };
  Tests tests;
  for (const nccl::PerftestPair& pair : pairs) {
    const Id named = by_name(pair);
    const Id addressed = by_address(pair.run->local);
    const Id near = named == none ? addressed : named;
    const Id far = by_address(pair.run->remote);
    // Where name and address disagree, the addresses have changed. Within a server, traffic may skip the
    // cable.
    const bool known = near != none && far != none && (addressed == none || addressed == near) &&
                       site.device(near).server != site.device(far).server &&
                       (!pair.remote.host.is_server() || pair.remote.host.server == site.device(far).server);
    if (known) {
      tests.known.push_back({{near, far}, pair.run, pair.where});
    } else {
      tests.unknown.push_back(pair.where);
    }
  }
  return tests;
}

struct Measure {
  std::string what;
  std::function<std::optional<double>(const formats::PerftestRun&)> score;  ///< More is better.
  std::function<double(Id link)> least;
  std::function<std::string(const formats::PerftestRun&, double score)> text;
};

/// A good test clears every link that it must have crossed. A bad one blames a NIC's link that no test has
/// cleared, unless its partner explains it.
class Tribunal {
 public:
  Tribunal(const Case& given, Measure measure)
      : site_(given.site), measure_(std::move(measure)), tests_(find_tests(given)) {
    marks.reserve(site_.links());
    for (Id link = 0; link < site_.links(); ++link) {
      marks.push_back(unchecked(site_.is_trunk(link)
                                    ? "No test is known to cross it, since the switches choose the path."
                                    : "No test between known NICs crosses it."));
    }
    std::erase_if(tests_.known, [&](const Test& test) { return !measure_.score(*test.run); });
    const Bridges bridges(site_.layout);
    for (const Test& test : tests_.known) {
      const auto [a, b] = test.ends;
      std::vector<Id> links =
          site_.as_planned ? bridges.between(site_.socket(a), site_.socket(b)) : std::vector<Id>{};
      links.insert(links.end(), {a / 2, b / 2});
      for (const Id link : links) {
        if (meets(test, link) && !cleared(link)) marks[link] = mark_of(test, true, "");
      }
      partners_[a / 2].insert(b / 2);
      partners_[b / 2].insert(a / 2);
    }
  }

  void blame(Report& report) {
    Finding paths({"acceptance-slow-path",
                   base::Severity::warning,
                   "",
                   {},
                   "Look at the links between their switches, and at what else ran then."});
    paths.topic = measure_.what;
    std::ranges::stable_sort(tests_.known, std::greater{}, [&](const Test& test) { return score(test); });
    for (const Test& test : tests_.known) {
      const Id a = test.ends[0] / 2;
      const Id b = test.ends[1] / 2;
      blame(test, a, b);
      blame(test, b, a);
      const bool repeated = good_pairs_.contains(std::minmax(a, b));
      if (meets(test, a) || meets(test, b)) good_pairs_.emplace(std::minmax(a, b));
      if (meets(test, a) || meets(test, b) || !cleared(a) || !cleared(b) || repeated) continue;
      paths.evidence.push_back(test.where);
      for (const Id end : test.ends) cabling::add_place(paths, site_.spot(end));
    }
    paths.message = fmt::format("The {} is missed in {} between NICs that meet it with other partners.",
                                measure_.what, base::counted(std::ssize(paths.evidence), "test"));
    if (!paths.evidence.empty()) report.add(std::move(paths));
    const bool told = std::ranges::count(report.findings, "acceptance-unknown-test", &Finding::code) > 0;
    if (tests_.unknown.empty() || told) return;
    report.add({"acceptance-unknown-test",
                base::Severity::note,
                fmt::format("The two NICs of {} are not known for certain, so no link is judged by them.",
                            base::counted(std::ssize(tests_.unknown), "perftest run")),
                {},
                "Add a sweep, or ibstat or show_gids of both servers, from the time of the tests."},
               tests_.unknown);
  }

  std::vector<Mark> marks;

 private:
  [[nodiscard]] double score(const Test& test) const { return measure_.score(*test.run).value_or(0); }
  [[nodiscard]] bool meets(const Test& test, Id link) const { return score(test) >= measure_.least(link); }
  [[nodiscard]] bool cleared(Id link) const { return marks[link].result == Result::passed; }

  [[nodiscard]] bool guilty(Id link) const {
    const std::set<Id>& partners = partners_.at(link);
    return !cleared(link) && (partners.size() > 1 || cleared(*partners.begin()));
  }

  [[nodiscard]] Mark mark_of(const Test& test, bool good, std::string_view remark) const {
    return judged(good,
                  fmt::format("{} between {} and {}{}", measure_.text(*test.run, score(test)),
                              site_.name(test.ends[0]), site_.name(test.ends[1]), remark),
                  {test.where});
  }

  void blame(const Test& test, Id link, Id partner) {
    if (marks[link].result != Result::not_checked) return;
    const bool capped = site_.layout.link(partner).speed.gbps() < measure_.least(link);
    if (capped || (!guilty(link) && guilty(partner))) {
      marks[link] = unchecked("It was tested only with a slow partner.", {test.where});
    } else {
      marks[link] = mark_of(test, false, guilty(link) ? "" : ", of which either may be the cause");
    }
  }

  const Site& site_;
  Measure measure_;
  Tests tests_;
  std::map<Id, std::set<Id>> partners_;
  std::set<std::pair<Id, Id>> good_pairs_;
};

/// In an all-reduce each server sends and receives the whole size at least once. What its other NICs cannot
/// have carried at their line rates, this one did.
void clear_by_nccl(const Case& given, const formats::NcclTest& test, const std::string& file,
                   const Measure& measure, std::vector<Mark>& marks) {
  const cluster::Cluster& cluster = *given.subject.cluster;
  std::map<cluster::ServerId, std::string> servers;
  std::set<std::uint32_t> domains;
  for (const formats::NcclTest::Rank& rank : test.ranks) {
    const Device host = given.subject.names().device(rank.host);
    if (!host.is_server() || rank.group != 0) return;
    servers.emplace(host.server, rank.host);
    domains.insert(cluster.servers[host.server].domain);
  }
  const bool wrong = std::ranges::any_of(test.rows, [](const auto& row) { return row.wrong > 0; });
  if (test.collective != "all_reduce" || servers.size() != 2 || domains.size() != 2 || test.rows.empty() ||
      wrong)
    return;
  const auto& best = *std::ranges::max_element(test.rows, {}, &formats::NcclTest::Row::algbw_gbyte_s);
  for (const auto& [server, host] : servers) {
    std::vector<Id> links;
    double line_rates = 0;
    const std::size_t fabric = nccl::compute_fabric(given.subject, server);
    for (const Id socket : given.site.layout.at_device[server]) {
      if (given.site.layout.sockets[socket].port.fabric != fabric) continue;
      links.push_back(given.site.layout.sockets[socket].link);
      line_rates += given.site.layout.link(links.back()).speed.gbps();
    }
    const auto logged = test.hosts.find(host);
    if (logged != test.hosts.end() && logged->second.hcas.size() > links.size()) continue;
    for (const Id link : links) {
      const double speed = given.site.layout.link(link).speed.gbps();
      const double carried = (best.algbw_gbyte_s * 8) - (line_rates - speed);
      if (carried < measure.least(link) || carried > speed || marks[link].result == Result::passed) continue;
      marks[link] =
          judged(true, fmt::format("{:.1f} Gb/s or more in an all-reduce", carried), {{file, best.line}});
    }
  }
}

}  // namespace

std::vector<Mark> judge_bandwidth(const Case& given, description::Acceptance::Bandwidth least,
                                  Report& report) {
  const Measure measure{
      "least bandwidth", &formats::PerftestRun::best_gbps,
      [&](Id link) {
        return least.rate.gbps() + (least.share * given.site.layout.link(link).speed.gbps()) - 1e-9;
      },
      [](const formats::PerftestRun& run, double gbps) {
        return fmt::format("{:.2f} Gb/s {}", gbps, run.bidirectional ? "each way" : "one way");
      }};
  Tribunal tribunal(given, measure);
  for (const auto& seen : given.subject.all<formats::NcclLog>()) {
    for (const formats::NcclTest& test : seen.content->tests)
      clear_by_nccl(given, test, seen.observation->where.file, measure, tribunal.marks);
  }
  tribunal.blame(report);
  return std::move(tribunal.marks);
}

std::vector<Mark> judge_latency(const Case& given, base::Time most, Report& report) {
  const auto score = [](const formats::PerftestRun& run) {
    std::optional<double> best;
    for (const formats::PerftestRun::Row& row : run.rows) {
      if (row.latency_us) best = std::max(best, std::optional(-*row.latency_us));
    }
    return best;
  };
  Tribunal tribunal(
      given, {"most latency", score, [most](Id) { return -base::to_us(most); },
              [](const formats::PerftestRun&, double value) { return fmt::format("{:g} us", -value); }});
  tribunal.blame(report);
  return std::move(tribunal.marks);
}

}  // namespace closwright::audit::acceptance
