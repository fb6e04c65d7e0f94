#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/columns.hpp"
#include "base/text.hpp"
#include "study/neighbours/neighbours.hpp"

namespace closwright::study::neighbours {
namespace {

using base::Json;

/// Half of the last digit that is shown.
constexpr double unseen = 0.0005;

std::string percent(const Json& share) {
  if (share.is_null()) return "-";
  return std::abs(share.get<double>()) < unseen ? "0.0%" : fmt::format("{:+.1f}%", 100 * share.get<double>());
}

std::string time(const Json& us) {
  return us.is_null() ? "-" : base::show(base::from_seconds(us.get<double>() / 1e6));
}

std::string spread(const Json& by_seed) {
  if (by_seed.size() < 2) return "-";
  const auto [least, most] = std::minmax_element(by_seed.begin(), by_seed.end());
  return percent(*least) == percent(*most) ? "same" : percent(*least) + " to " + percent(*most);
}

/// The tenant beside whom a job is slowest, if it is slower beside any.
std::string worst_neighbour(const Json& job) {
  const Json& beside = job.at("beside");
  const auto worst = std::max_element(beside.begin(), beside.end());
  return worst == beside.end() || worst->is_null() || *worst < unseen ? "" : worst.key();
}

std::string jobs_table(const Json& tenants) {
  std::vector<std::vector<std::string>> rows{{"tenant", "job", "alone", "together", "slower", "over seeds"}};
  const bool has_pairs = tenants.size() > 2 && tenants.size() <= most_for_pairs;
  std::vector<std::string> others;
  for (const auto& entry : tenants.items()) {
    if (has_pairs) rows.front().push_back("beside " + others.emplace_back(entry.key()));
  }
  for (const auto& [tenant, own] : tenants.items()) {
    for (const auto& [name, job] : own.at("jobs").items()) {
      rows.push_back({tenant, name, time(job.at("alone_us")), time(job.at("together_us")),
                      percent(job.at("slowdown")), spread(job.at("by_seed"))});
      for (const std::string& other : others)
        rows.back().push_back(percent(job.at("beside").value(other, Json())));
    }
  }
  return base::columns(rows, "<<" + std::string(rows.front().size() - 2, '>'));
}

std::string links_table(const Json& report) {
  constexpr std::size_t most_shown = 5;
  if (report.at("links").empty()) return "No two tenants load the same link.\n";
  std::vector<std::vector<std::string>> rows{{"from", "to", "demand", "load of each alone"}};
  for (const Json& link : report.at("links")) {
    std::vector<std::string> loads;
    for (const auto& [tenant, load] : link.at("loads").items())
      loads.push_back(fmt::format("{} {:.0f}%", tenant, 100 * load.get<double>()));
    rows.push_back({link.at("from"), link.at("to"),
                    fmt::format("{:.0f}%", 100 * link.at("demand").get<double>()),
                    base::join(loads, "and", 4)});
    if (rows.size() > most_shown) break;
  }
  return fmt::format("They meet on {}, counted one way, under the first seed. The busiest:\n{}",
                     base::counted(report.at("shared_links"), "link"), base::columns(rows, "<<><"));
}

}  // namespace

std::string answer(const Json& report) {
  std::string text = "No tenant's job is slower for the others.";
  double worst = unseen;
  for (const auto& [tenant, own] : report.at("tenants").items()) {
    for (const auto& [name, job] : own.at("jobs").items()) {
      if (job.at("slowdown").is_null())
        return fmt::format("Job {} of {} does not finish in every run.", base::quote(name), tenant);
      if (job.at("slowdown") < worst) continue;
      worst = job.at("slowdown");
      const std::string neighbour = job.at("beside").size() > 1 ? worst_neighbour(job) : "";
      text = fmt::format("Job {} of {} suffers most: it takes {:.1f}% longer when the others run.{}",
                         base::quote(name), tenant, 100 * worst,
                         neighbour.empty() ? "" : " Its worst neighbour is " + neighbour + ".");
    }
  }
  return text;
}

std::string summary(const Json& report) {
  return fmt::format("{}\n\n{}\n{}\nEngine: {}, with {}. {}\n", base::printable(report.value("answer", "")),
                     jobs_table(report.at("tenants")), links_table(report), report.value("engine", ""),
                     base::counted(report.at("seeds"), "seed"), report.value("engine_reason", ""));
}

}  // namespace closwright::study::neighbours
