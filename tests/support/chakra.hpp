#pragma once

#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

namespace closwright::testing {

struct TraceNode {
  enum Type : std::uint8_t { metadata = 1, load = 2, compute = 4, send = 5, receive = 6, collective = 7 };

  std::uint64_t id = 0;
  Type type = compute;
  std::vector<std::uint64_t> data;
  std::map<std::string, std::int64_t> attributes;
  std::uint64_t microseconds = 0;
  std::vector<std::uint64_t> control;
  std::string inputs;
};

/// The bytes of a Chakra trace. Node 7 is named n7.
inline std::string chakra_file(const std::vector<TraceNode>& nodes) {
  std::string file(1, '\0');
  for (const TraceNode& node : nodes) {
    std::string bytes;
    protozero::pbf_writer message(bytes);
    message.add_uint64(1, node.id);
    message.add_string(2, "n" + std::to_string(node.id));
    message.add_enum(3, node.type);
    for (const std::uint64_t id : node.control) message.add_uint64(4, id);
    message.add_packed_uint64(5, node.data.begin(), node.data.end());
    message.add_uint64(7, node.microseconds);
    protozero::pbf_writer(message, 8).add_string(1, node.inputs);
    for (const auto& [name, value] : node.attributes) {
      protozero::pbf_writer attribute(message, 10);
      attribute.add_string(1, name);
      attribute.add_int64(9, value);
    }
    protozero::add_varint_to_buffer(&file, bytes.size());
    file += bytes;
  }
  return file;
}

}  // namespace closwright::testing
