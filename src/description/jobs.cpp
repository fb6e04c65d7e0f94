#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/quantity.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "description/declarations.hpp"

namespace closwright::description {
namespace {

namespace limits = base::limits;

constexpr int last_gpu = limits::gpus - 1;
constexpr std::array<std::string_view, 4> pattern_names{"permutation", "incast", "all-to-all", "poisson"};

Flows read_flow_table(const std::filesystem::path& path, base::Findings& findings) {
  static constexpr std::array<base::Column, 6> columns{
      {{"src"}, {"dst"}, {"size"}, {"start", false}, {"priority", false}, {"port", false}}};
  Flows flows{path.string()};
  base::read_table(path, columns, findings, [&](const base::Row& row) {
    const auto integer = [&](std::size_t column, int most) {
      return static_cast<int>(
          row.parse(column, [&](const auto& text) { return base::parse_integer(text, 0, most); }));
    };
    if (std::ssize(flows.list) == limits::transfers) {
      throw base::InputError(row.where,
                             "there are more flows than the limit of " + base::grouped(limits::transfers),
                             "Split the list into several runs.");
    }
    Flow flow{.src = integer(0, last_gpu), .dst = integer(1, last_gpu), .line = row.where.line};
    flow.size = row.parse(2, [](const auto& text) { return base::parse_size(text, 1); });
    if (!row.cells[3].empty())
      flow.start = row.parse(3, [](const auto& text) { return base::parse_time(text); });
    if (!row.cells[4].empty()) flow.priority = integer(4, 7);
    if (!row.cells[5].empty()) flow.port = integer(5, 65535);
    flows.list.push_back(flow);
  });
  return flows;
}

Type<Flows> flows_type() {
  const auto list = types::list(
      Record<Flow>()
          .key("src", &Flow::src, types::integer(0, last_gpu), required(), "The sending GPU's number.")
          .key("dst", &Flow::dst, types::integer(0, last_gpu), required(), "The receiving GPU's number.")
          .key("size", &Flow::size, types::size(1), required(), "Its payload, such as 10MB.")
          .key("start", &Flow::start, types::time(), preset("0s"),
               "When it starts, counted from the job's start.")
          .key("priority", &Flow::priority, types::integer(0, 7), derived("the job's"), "Its traffic class.")
          .key("port", &Flow::port, types::integer(0, 65535), derived("4791"),
               "Its UDP destination port, which only feeds the hash.")
          .then([](Flow& flow, const Value& value) { flow.line = value.node.line; })
          .type());
  return {[list](const Value& value) {
            if (value.reading.is_unwritten(value.reading.folder / value.node.text)) return Flows{};
            Flows flows = value.node.kind == Node::Kind::scalar
                              ? read_flow_table(types::file().read(value), value.reading.findings)
                              : Flows{value.node.where().file, list.read(value)};
            if (flows.list.empty())
              value.fail("there is no flow in " + flows.file, "List at least one, or remove the job.");
            return flows;
          },
          {.kind = Shape::Kind::either, .parts = {types::file().shape, list.shape}}};
}

void check_pattern(Pattern& pattern, const Value& value) {
  if (pattern.kind != Pattern::Kind::poisson) {
    for (const char* key : {"load", "duration", "count"}) {
      if (value.has(key)) value.fail_at(key, "only a poisson pattern takes it", "Remove it.");
    }
  } else if (!value.has("load")) {
    value.fail("the key 'load' is missing", "Add the share of each NIC's speed to offer, as in 'load: 0.5'.");
  } else if (value.has("duration") == value.has("count")) {
    value.fail("it needs either 'duration' or 'count'", "Say for how long flows arrive, or how many do.");
  }
  if (value.has("size") == value.has("cdf")) {
    value.fail("it needs either 'size' or 'cdf'", "Give one size for every flow, or a file of flow sizes.");
  }
}

Type<Pattern> pattern_type() {
  return Record<Pattern>()
      .key("kind", &Pattern::kind, types::enumeration<Pattern::Kind>(pattern_names), required(),
           "Each GPU to one other; all to the job's first; all to all; or random pairs at random times.")
      .key("size", &Pattern::size, types::size(1), derived(), "The payload of each flow.")
      .key("cdf", &Pattern::cdf, types::file(), derived(),
           "In place of `size`, a file of sizes and their cumulative share, to draw from.")
      .key("load", &Pattern::load, types::number(0.000001, 10), derived(),
           "For `poisson`, the payload offered as a share of the NICs' speed.")
      .key("duration", &Pattern::duration, types::time(base::Time{1}), derived(),
           "For how long flows arrive.")
      .key("count", &Pattern::count, types::integer(1, limits::transfers), derived(),
           "In place of `duration`, how many arrive.")
      .then(check_pattern)
      .type();
}

/// An inference job takes the GPUs that its pools need.
void fit_pools(Job& job, const Inference& inference, const Value& value) {
  const std::int64_t given = job.ranks.empty() ? job.gpus.value_or(inference.gpus()) : std::ssize(job.ranks);
  if (given != inference.gpus()) {
    value.fail_at(job.ranks.empty() ? "gpus" : "ranks",
                  fmt::format("the pools need {}, not {}", base::counted(inference.gpus(), "GPU"), given),
                  "Remove it, or change the pools: each takes 'instances' x 'tp' x 'ep'.");
  }
  job.gpus = job.gpus.value_or(given);
}

void check_job(Job& job, const Value& value) {
  const std::vector<std::string> kinds{"flows",     "pattern",    "collective", "training",
                                       "inference", "checkpoint", "trace"};
  if (std::ranges::count_if(kinds, [&](const std::string& kind) { return value.has(kind); }) != 1) {
    value.fail("a job needs exactly one of " + base::join(kinds, "or"), "Make a job of each kind of work.");
  }
  for (const char* key : {"gpus", "ranks", "placement", "zone"}) {
    if (value.has("flows") && value.has(key))
      value.fail_at(key, "flows name their GPUs themselves", "Remove it.");
    if (job.shares() != nullptr && value.has(key))
      value.fail_at(key, "'of' already gives the job its GPUs", "Keep one of the two.");
  }
  if (job.shares() != nullptr && job.tenant)
    value.fail_at("tenant", "'of' already gives the job its tenant", "Remove it.");
  if (job.background && !value.has("pattern"))
    value.fail_at("background", "only a pattern can run in the background", "Remove it.");
  for (const char* key : {"gpus", "placement"}) {
    if (job.background && value.has(key))
      value.fail_at(key, "a background job takes no GPUs from others",
                    "Remove it. 'ranks' or 'zone' narrows it down.");
  }
  if (const auto* inference = std::get_if<Inference>(&job.work)) fit_pools(job, *inference, value);
  if (!value.has("ranks")) return;
  if (value.has("placement"))
    value.fail_at("placement", "'ranks' already places the job", "Keep one of the two.");
  if (job.ranks.empty())
    value.fail_at("ranks", "the list is empty", "List the job's GPUs, or remove the key.");
  if (job.gpus && *job.gpus != std::ssize(job.ranks)) {
    value.fail_at("gpus", fmt::format("it is {}, but 'ranks' lists {}", *job.gpus, job.ranks.size()),
                  "Keep one of the two.");
  }
}

}  // namespace

std::string_view name_of(Pattern::Kind kind) { return pattern_names.at(static_cast<std::size_t>(kind)); }

Type<Job> job_type() {
  static constexpr std::array<std::string_view, 3> placements{"packed", "spread", "random"};
  return Record<Job>()
      .key("flows", &Job::work, flows_type(), derived(),
           "Single flows: a list, or a CSV file with the same columns.")
      .key("pattern", &Job::work, pattern_type(), derived(), "Synthetic traffic among the job's GPUs.")
      .key("collective", &Job::work, collective_type(), derived(), "One collective among them.")
      .key("training", &Job::work, training_type(), derived(), "One iteration of training a transformer.")
      .key("inference", &Job::work, inference_type(), derived(), "Requests to a model that they serve.")
      .key("checkpoint", &Job::work, checkpoint_type(), derived(),
           "Their traffic to or from storage servers.")
      .key("trace", &Job::work, trace_type(), derived(), "A Chakra execution trace or a SimAI workload file.")
      .key("gpus", &Job::gpus, types::integer(1, limits::gpus), derived("all that are free"),
           "How many GPUs it takes.")
      .key("ranks", &Job::ranks, types::list(types::integer(0, last_gpu)), derived(),
           "Its GPUs, in rank order.")
      .key("placement", &Job::placement, types::enumeration<Placement>(placements), preset("packed"),
           "The first free GPUs; servers at even steps across the cluster; or servers drawn from `seed`.")
      .key("zone", &Job::zone, types::name(),
           derived("`training` or `inference` for such a job, if there is one"),
           "The zone whose GPUs it takes.")
      .key("tenant", &Job::tenant, types::name(), derived(),
           "The tenant whose GPUs it takes, and in whose class it sends.")
      .key("background", &Job::background, types::boolean(), preset("false"),
           "Runs a pattern on all GPUs of its fabric and zone, or on its `ranks`, and leaves them to other "
           "jobs.")
      .key("fabric", &Job::fabric, types::name(),
           derived("the one that `carries` its traffic, else the first"),
           "The fabric that carries its traffic.")
      .key("start", &Job::start, types::time(), preset("0s"), "When it starts.")
      .key("priority", &Job::priority, types::integer(0, 7), preset("3"), "Its traffic class.")
      .then(check_job)
      .type();
}

}  // namespace closwright::description
