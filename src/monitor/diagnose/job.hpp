#pragma once

#include "monitor/diagnose/diagnose.hpp"

namespace closwright::monitor {

/// A job's latest period beside its last good one.
struct JobComparison {
  struct Row {
    std::string field;
    std::string label;
    std::optional<double> good;
    std::optional<double> latest;
  };

  JobRun job;
  Span latest;
  std::optional<Span> good;
  std::string good_job;  ///< The id of the run that it lies in.
  std::vector<Row> rows;
  std::optional<double> pace;  ///< The bytes a second of the latest period over those of the good one.
  std::string verdict;         ///< An alert's code, "healthy", or "no-baseline".
  Diagnosis diagnosis;         ///< With only the alerts that hit the job.
};

/// Looks at the job as it was within `span`. Throws InputError if it is not known there, or has no samples.
JobComparison compare_job(const Network& network, const History& history, const std::string& id, Span span,
                          const DiagnoseOptions& options = {});

nlohmann::ordered_json to_json(const JobComparison& comparison);
std::string summary(const JobComparison& comparison);

}  // namespace closwright::monitor
