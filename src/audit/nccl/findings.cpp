#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "audit/nccl/run.hpp"
#include "base/text.hpp"

namespace closwright::audit::nccl {
namespace {

using base::Severity;
using Row = formats::NcclTest::Row;

/// Runs with the same trouble make one finding, in the words of the first.
class Merger {
 public:
  void add(base::Finding finding, const base::Location& where, std::string_view topic = {}) {
    const auto [place, added] = places_.try_emplace(finding.code + std::string(topic), entries_.size());
    if (added) entries_.push_back({Finding(finding)});
    Entry& entry = entries_[place->second];
    entry.finding.topic = topic;
    entry.finding.evidence.push_back(where);
    entry.hosts.insert(finding.where.begin(), finding.where.end());
  }

  void finish(std::string_view others, Report& report) {
    for (Entry& entry : entries_) {
      entry.finding.where.assign(entry.hosts.begin(), entry.hosts.end());
      if (const std::int64_t more = std::ssize(entry.finding.evidence) - 1; more > 0) {
        entry.finding.message += fmt::format(" The same goes for {}.", base::counted(more, others));
      }
      report.add(std::move(entry.finding));
    }
  }

 private:
  struct Entry {
    Finding finding;
    std::set<std::string> hosts;
  };
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> places_;
};

void check_values(const Run& run, Merger& findings) {
  const formats::NcclTest& test = *run.test;
  const auto wrong = std::ranges::find_if(test.rows, [](const Row& row) { return row.wrong > 0; });
  if (wrong != test.rows.end() || test.out_of_bounds > 0) {
    const bool shown = wrong != test.rows.end();
    findings.add({"nccl-wrong-values", Severity::error,
                  fmt::format("{} gave wrong values{}: data was corrupted.", run.title(),
                              shown ? ", first at " + base::show_bytes(wrong->size) : ""),
                  run.host_names(),
                  "Train nothing on these hosts. Halve the set until the faulty one is found; if every half "
                  "fails, suspect the versions of NCCL, its plugin and the driver."},
                 {run.where.file, shown ? wrong->line : run.where.line});
  }
  if (!test.failures.empty()) {
    const formats::Observation::Unread& first =
        (test.warnings.empty() ? test.failures : test.warnings).front();
    findings.add(
        {"nccl-failed", Severity::error, fmt::format("{} failed: {}", run.title(), base::quote(first.text)),
         run.host_names(), "Run it again with NCCL_DEBUG=INFO, and start from the first NCCL WARN."},
        {run.where.file, first.line});
  } else if (!test.out_of_bounds && !test.average_busbw_gbyte_s && !test.ranks.empty()) {
    findings.add({"nccl-unfinished", Severity::warning,
                  fmt::format("{} ends after {}, without its summary: it hung, or the log is cut.",
                              run.title(), base::counted(std::ssize(test.rows), "row")),
                  run.host_names(), "Give the whole log, or run it again with NCCL_DEBUG=INFO."},
                 run.where);
  }
}

/// A change of protocol may cost some bandwidth at the next size, but not half of it.
void check_dip(const Run& run, Merger& findings) {
  const Row* best = nullptr;
  for (const Row& row : run.test->rows) {
    if (best != nullptr && row.size <= best->size) best = nullptr;
    if (best != nullptr && row.size >= least_judged_size && row.busbw_gbyte_s < best->busbw_gbyte_s / 2) {
      findings.add(
          {"nccl-dip", Severity::warning,
           fmt::format("{} falls from {:.1f} GB/s at {} to {:.1f} GB/s at {}.", run.title(),
                       best->busbw_gbyte_s, base::show_bytes(best->size), row.busbw_gbyte_s,
                       base::show_bytes(row.size)),
           run.host_names(),
           "Look for retransmissions, pauses and other jobs; compare the NICs' counters before and after."},
          {run.where.file, row.line});
      return;
    }
    if (best == nullptr || row.busbw_gbyte_s > best->busbw_gbyte_s) best = &row;
  }
}

std::string explanation(const Run& run) {
  const std::string_view phrase = words_of(*run.cause).phrase;
  if (const auto clue = std::ranges::find(run.clues, *run.cause, &Clue::cause); clue != run.clues.end()) {
    return fmt::format("The likely cause is {}: {}{}.", phrase, clue->text,
                       clue->host.empty() ? "" : " on " + clue->host);
  }
  std::vector<std::string> fitting;
  for (const Hypothesis& hypothesis : run.hypotheses) {
    if (hypothesis.fits)
      fitting.push_back(fmt::format("{} ({:.1f} GB/s)", hypothesis.text, hypothesis.busbw));
  }
  if (run.cause != Cause::unknown) {
    return fmt::format("The likely cause is {}: of the simulated faults, it fits only {}.", phrase,
                       base::join(fitting, "or"));
  }
  if (fitting.empty()) return "The cause is unknown: no file shows one, and no simulated fault fits.";
  return fmt::format("The cause is unknown: simulation fits {} alike.", base::join(fitting));
}

void check_speed(const Run& run, Merger& findings) {
  if (!run.judged) return;
  const std::string figures = fmt::format(
      "{} reaches {:.1f} GB/s at {}, {:.0f}% of the simulated {:.1f}.", run.title(), run.measured(),
      base::show_bytes(run.test->rows[*run.judged].size), 100 * run.share(), *run.expected[*run.judged]);
  if (run.verdict == Verdict::faster) {
    findings.add({"nccl-faster", Severity::note, figures, run.host_names(),
                  "Check the description's NICs, NVLink and load balancing, and whether SHARP is on."},
                 run.where);
  }
  if (!run.cause) return;
  const CauseWords& words = words_of(*run.cause);
  if (run.verdict == Verdict::slow) {
    findings.add({"nccl-gap", Severity::warning, figures + " " + explanation(run), run.host_names(),
                  std::string(words.remedy)},
                 run.where, words.name);
  } else {
    findings.add(
        {"nccl-design-limit", Severity::note,
         fmt::format("{} The design itself holds it below {:.1f}, by {}.", figures, *run.ideal, words.phrase),
         run.host_names(),
         run.cause == Cause::collisions ? std::string(words.remedy)
                                        : "Keep the job under fewer switches, or add uplinks."},
        run.where, words.name);
  }
}

}  // namespace

void add_findings(std::span<const Run> runs, Report& report) {
  Merger of_runs;
  Merger of_hosts;
  std::set<std::pair<Cause, std::string>> told;
  for (const Run& run : runs) {
    check_values(run, of_runs);
    check_dip(run, of_runs);
    check_speed(run, of_runs);
    for (const Clue& clue : run.clues) {
      // Other rules judge the other files, and these clues only serve to explain a gap.
      if (clue.cause > Cause::rail_missing || clue.where.file != run.where.file) continue;
      if (!told.emplace(clue.cause, clue.host).second) continue;
      const CauseWords& words = words_of(clue.cause);
      of_hosts.add({"nccl-" + std::string(words.name), Severity::warning,
                    fmt::format("NCCL ran with {}{}: {}.", words.phrase,
                                clue.host.empty() ? "" : " on " + clue.host, clue.text),
                    clue.host.empty() ? run.host_names() : std::vector{clue.host}, std::string(words.remedy)},
                   clue.where);
    }
  }
  of_hosts.finish("other host", report);
  of_runs.finish("other run", report);
}

}  // namespace closwright::audit::nccl
