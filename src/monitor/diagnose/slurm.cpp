#include "monitor/diagnose/slurm.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "monitor/diagnose/times.hpp"

namespace closwright::monitor {
namespace {

constexpr std::int64_t most_servers = 100'000;
constexpr std::size_t absent = std::string_view::npos;
constexpr const char* how =
    "Save the output of 'sacct -aXP -o JobID,State,Start,End,NodeList,JobName' or of "
    "'squeue -a -o \"%i|%T|%S|%e|%N|%j\"', with its header.";

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, base::lower(word)) > 0;
}

bool is_blank(std::string_view cell) {
  return among(cell, {"", "unknown", "none", "n/a", "none assigned", "(null)"});
}

class Table {
 public:
  Table(std::string_view header, const base::Location& where) : names_(base::split(header, '|')) {
    id_ = column({"jobid", "jobidraw"});
    name_ = column({"jobname", "name"});
    nodes_ = column({"nodelist", "nodelist(reason)"});
    start_ = column({"start", "start_time"});
    end_ = column({"end", "end_time"});
    state_ = column({"state", "st"});
    for (const auto& [index, name] : {std::pair(id_, "JobID"), {nodes_, "NodeList"}, {start_, "Start"}}) {
      if (index == absent)
        throw base::InputError(where, std::string("no column between | signs is called ") + name, how);
    }
  }

  [[nodiscard]] std::optional<JobRun> read(std::string_view line, const base::Location& where) const {
    std::vector<std::string_view> cells = base::split(line, '|');
    if (cells.size() > names_.size() && name_ != absent) {
      // Slurm does not escape a | in a job's name.
      const auto name = cells.begin() + static_cast<std::ptrdiff_t>(name_);
      const auto last = name + static_cast<std::ptrdiff_t>(cells.size() - names_.size());
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the second pointer ends the view.
      *name = {name->data(), last->data() + last->size()};
      cells.erase(name + 1, last + 1);
    }
    if (cells.size() != names_.size()) {
      throw base::InputError(where,
                             "this row has " + base::counted(std::ssize(cells), "field") +
                                 ", and the header " + std::to_string(names_.size()),
                             how);
    }
    const auto cell = [&](std::size_t index) { return index == absent ? "" : base::trim(cells[index]); };
    if (cell(id_).empty()) throw base::InputError(where, "this job has no id", how);
    const bool step = cell(id_).find('.') != absent;
    const bool waits = among(cell(state_), {"pending", "pd"}) || cell(nodes_).starts_with('(');
    if (step || waits || is_blank(cell(nodes_)) || is_blank(cell(start_))) return {};
    JobRun job{std::string(cell(id_)), std::string(cell(name_))};
    job.servers =
        base::located(where, "NodeList", [&] { return base::expand_hostlist(cell(nodes_), most_servers); });
    job.from = base::located(where, "Start", [&] { return parse_moment(cell(start_)); });
    // For a running job, squeue gives its time limit as its end.
    if (is_blank(cell(end_)) || among(cell(state_), {"running", "r", "configuring", "cf", "suspended", "s"}))
      return job;
    job.until = base::located(where, "End", [&] { return parse_moment(cell(end_)); });
    // In the hour that a change of clocks repeats, a local end may read earlier than the start.
    job.until = std::max(*job.until, job.from);
    return job;
  }

 private:
  [[nodiscard]] std::size_t column(std::initializer_list<std::string_view> spellings) const {
    const auto found = std::ranges::find_if(
        names_, [&](std::string_view name) { return among(base::trim(name), spellings); });
    return found == names_.end() ? absent : static_cast<std::size_t>(found - names_.begin());
  }

  std::vector<std::string_view> names_;
  std::size_t id_ = absent;
  std::size_t name_ = absent;
  std::size_t nodes_ = absent;
  std::size_t start_ = absent;
  std::size_t end_ = absent;
  std::size_t state_ = absent;
};

}  // namespace

std::vector<JobRun> read_slurm_jobs(std::string_view text, const std::string& file, base::Findings* skipped) {
  std::optional<Table> table;
  std::vector<JobRun> jobs;
  base::Location where{file};
  for (std::string_view line : base::split(text, '\n')) {
    ++where.line;
    line = base::trim(line);
    if (line.empty()) continue;
    if (!table) {
      table.emplace(line, where);
      continue;
    }
    try {
      if (std::optional<JobRun> job = table->read(line, where)) jobs.push_back(std::move(*job));
    } catch (const base::InputError& error) {
      if (skipped == nullptr) throw;
      skipped->push_back({"bad-job", base::Severity::note, error.what(), {}, ""});
    }
  }
  if (!table) throw base::InputError({file}, "it is empty", how);
  return jobs;
}

std::vector<JobRun> job_changes(const std::vector<JobRun>& known, std::vector<JobRun> listed, Millis now) {
  std::map<std::string, const JobRun*> unlisted;
  for (const JobRun& job : known) unlisted[job.id] = &job;
  std::vector<JobRun> changes;
  for (JobRun& job : listed) {
    const auto old = unlisted.extract(job.id);
    const bool same = old && old.mapped()->from == job.from && old.mapped()->until == job.until &&
                      old.mapped()->servers == job.servers;
    if (!same) changes.push_back(std::move(job));
  }
  for (const auto& [id, job] : unlisted) {
    if (!job->until && id.find_first_not_of("0123456789_+") == absent)
      changes.emplace_back(*job).until = std::max(now, job->from);
  }
  return changes;
}

}  // namespace closwright::monitor
