#include "formats/ns3_flows.hpp"

namespace closwright::formats {

Ns3Flows read_ns3_flows(const std::filesystem::path& path) {
  namespace limits = base::limits;
  Ns3Tokens tokens(path);
  const auto small = [&](std::string_view name, std::int64_t most) {
    return static_cast<int>(tokens.integer(name, 0, most));
  };
  Ns3Flows flows{path.string()};
  const std::int64_t count = tokens.integer("count of flows", 0, limits::transfers);
  for (std::int64_t i = 0; i < count; ++i) {
    tokens.start_record("flow", i, count);
    Ns3Flow flow{.src = small("source", limits::gpus - 1), .line = tokens.where().line};
    flow.dst = small("destination", limits::gpus - 1);
    flow.priority = small("class", 7);
    flow.port = small("port", 65535);
    flow.size = tokens.integer("size", 0, limits::size);
    flow.start = tokens.field("start", [](auto word) { return parse_ns3_time(word, limits::time); });
    flows.list.push_back(flow);
  }
  flows.rest = tokens.rest();
  return flows;
}

}  // namespace closwright::formats
