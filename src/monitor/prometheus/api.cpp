#include "monitor/prometheus/api.hpp"

#include <fmt/core.h>
#include <rapidjson/document.h>

#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace closwright::monitor::prometheus {
namespace {

using rapidjson::Value;

const Value& member(const Value& object, const char* name) {
  static const Value none;
  if (!object.IsObject()) return none;
  const auto found = object.FindMember(name);
  return found == object.MemberEnd() ? none : found->value;
}

std::string text_of(const Value& value) {
  return value.IsString() ? std::string(value.GetString(), value.GetStringLength()) : "";
}

void add_point(Series& series, const Value& point) {
  if (!point.IsArray() || point.Size() != 2 || !point[0].IsNumber()) return;
  const std::string text = text_of(point[1]);
  double value = NAN;
  std::from_chars(text.data(), text.data() + text.size(), value);
  if (std::isfinite(value)) series.points.emplace_back(std::llround(point[0].GetDouble() * 1e3), value);
}

std::string seconds(Millis time) { return fmt::format("{:.3f}", static_cast<double>(time) / 1e3); }

std::vector<Series> post(const Client& client, const char* path, const Client::Parameters& parameters) {
  const Reply reply = client.post_form(path, parameters);
  const auto fail = [&](const std::string& cause) {
    throw base::InputError({client.url()}, cause,
                           "See that this is Prometheus's URL, and that it can answer " +
                               base::quote(parameters.front().second) + ".");
  };
  if (!reply.ok()) fail(reply.problem());
  rapidjson::Document document;
  document.Parse<rapidjson::kParseIterativeFlag>(reply.body.data(), reply.body.size());
  const Value& result = member(member(document, "data"), "result");
  if (!result.IsArray()) fail("its answer is not that of a Prometheus");
  if (const Value& warnings = member(document, "warnings"); warnings.IsArray() && !warnings.Empty())
    fail("its answer may be incomplete: " + base::quote(text_of(warnings[0])));

  std::vector<Series> all;
  all.reserve(result.Size());
  for (const Value& entry : result.GetArray()) {
    Series series;
    if (const Value& labels = member(entry, "metric"); labels.IsObject()) {
      for (const auto& label : labels.GetObject()) series.labels[text_of(label.name)] = text_of(label.value);
    }
    series.labels.erase("__name__");
    add_point(series, member(entry, "value"));
    if (const Value& points = member(entry, "values"); points.IsArray()) {
      for (const Value& point : points.GetArray()) add_point(series, point);
    }
    if (!series.points.empty()) all.push_back(std::move(series));
  }
  return all;
}

}  // namespace

std::vector<Series> ask(const Client& client, const std::string& query, Millis at) {
  return post(client, "/api/v1/query", {{"query", query}, {"time", seconds(at)}});
}

std::vector<Series> ask(const Client& client, const std::string& query, Span span, Millis step) {
  return post(client, "/api/v1/query_range",
              {{"query", query},
               {"start", seconds(span.from)},
               {"end", seconds(span.until)},
               {"step", fmt::format("{}ms", step)}});
}

}  // namespace closwright::monitor::prometheus
