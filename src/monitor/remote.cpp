#include "monitor/remote.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/error.hpp"
#include "base/json.hpp"
#include "monitor/wire.hpp"

namespace closwright::monitor {
namespace {

using base::Json;

// Within the server's limits for one answer.
constexpr std::size_t values_at_once = 2'000'000;
constexpr std::size_t probes_at_once = 100'000;
constexpr Millis first_slice = 10'000;

Client::Parameters parameters_of(Span span) {
  return {{"from_ms", std::to_string(span.from)}, {"until_ms", std::to_string(span.until)}};
}

Batch batch_of(const Json& answer, const char* key) {
  return from_wire(base::dump({{"source", "server"}, {"sequence", 0}, {key, answer.at(key)}}));
}

void copy(const Json& list, std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!list.at(i).is_null()) values[i] = std::fmax(values[i], list.at(i).get<float>());
  }
}

/// Adds an answer that holds the window's metrics from `first` up to `end`.
void add(const Json& answer, std::size_t first, std::size_t end, std::map<Place, std::size_t>& rows,
         Window& window) {
  for (const Json& series : answer.at("series")) {
    const Place place{series.at("device"), series.at("port")};
    const auto [row, fresh] = rows.emplace(place, rows.size());
    if (fresh) {
      window.places.push_back(place);
      window.seconds.resize(rows.size() * window.steps);
      window.values.resize(window.seconds.size() * window.metrics.size(),
                           std::numeric_limits<float>::quiet_NaN());
    }
    copy(series.at("seconds"), std::span(window.seconds).subspan(row->second * window.steps, window.steps));
    for (std::size_t metric = first; metric < end; ++metric) {
      const std::size_t at = ((row->second * window.metrics.size()) + metric) * window.steps;
      copy(series.at(std::string(info(window.metrics[metric]).name)),
           std::span(window.values).subspan(at, window.steps));
    }
  }
}

}  // namespace

template <class Read>
auto Remote::ask(const char* path, const Client::Parameters& parameters, const Read& read) const {
  const Reply reply = client_.get(path, parameters);
  if (!reply.ok()) {
    throw base::InputError({client_.url()}, reply.problem(),
                           "Check that 'closwright serve' runs there, and that the token may read.");
  }
  try {
    return read(Json::parse(reply.body));
  } catch (const Json::exception&) {
    throw base::InputError({client_.url()}, "this is no answer of 'closwright serve'", "Check the URL.");
  } catch (const base::ValueError& error) {
    throw base::InputError({client_.url()}, error.what(), "Use the same version as the server.");
  }
}

std::optional<Span> Remote::extent() const {
  return ask("/api/v1/status", {}, [](const Json& status) {
    return status.at("from_ms").is_null() ? std::nullopt
                                          : std::optional(Span{status.at("from_ms"), status.at("until_ms")});
  });
}

bool Remote::simulated() const {
  return ask("/api/v1/status", {}, [](const Json& status) { return status.at("simulated").get<bool>(); });
}

Window Remote::read(const Query& query) const {
  base::ensure(query.places.empty() && query.step > 0, "a server is asked for all places");
  const auto steps =
      static_cast<std::size_t>((query.span.until - query.span.from + query.step - 1) / query.step);
  Window window{query.span, query.step, steps, query.metrics};
  std::map<Place, std::size_t> rows;
  for (std::size_t first = 0, end = 0; first < query.metrics.size(); first = end) {
    // The first answer tells how many places there are.
    const std::size_t room = first == 0 ? 1 : values_at_once / ((rows.size() * steps) + 1);
    end = std::min(query.metrics.size(), first + std::max<std::size_t>(1, room));
    std::string names;
    for (std::size_t i = first; i < end; ++i)
      names.append(i == first ? "" : ",").append(info(query.metrics[i]).name);
    Client::Parameters parameters = parameters_of(query.span);
    parameters.insert(parameters.end(), {{"step_ms", std::to_string(query.step)}, {"metrics", names}});
    ask("/api/v1/series", parameters, [&](const Json& answer) { add(answer, first, end, rows, window); });
  }
  return window;
}

std::vector<Probe> Remote::probes(Span span) const {
  std::vector<Probe> all;
  Millis length = first_slice;
  for (Span slice{span.until, span.until}; slice.from > span.from;) {
    slice = {std::max(span.from, slice.from - length), slice.from};
    std::vector<Probe> found = ask("/api/v1/probes", parameters_of(slice),
                                   [](const Json& answer) { return batch_of(answer, "probes").probes; });
    if (found.size() * 4 < probes_at_once) length *= 4;
    for (Probe& probe : found) {
      if (probe.span.until <= slice.until || slice.until == span.until) all.push_back(std::move(probe));
    }
  }
  std::ranges::stable_sort(all, {}, [](const Probe& probe) { return probe.span.until; });
  return all;
}

std::vector<JobRun> Remote::jobs(Span span) const {
  return ask("/api/v1/jobs", parameters_of(span),
             [](const Json& answer) { return batch_of(answer, "jobs").jobs; });
}

}  // namespace closwright::monitor
