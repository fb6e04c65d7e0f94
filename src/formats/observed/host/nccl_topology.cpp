#include <algorithm>
#include <pugixml.hpp>

#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/gpu_topology.hpp"
#include "formats/observed/host/readers.hpp"

namespace closwright::formats::host {
namespace {

/// NCCL's own tables end here.
constexpr std::size_t most_devices = 256;
constexpr int deepest = 32;

bool recognises(const Capture& capture) {
  return any_line_has(capture, "<system") && any_line_has(capture, "<cpu");
}

bool is(pugi::xml_node node, std::string_view name) { return node.name() == name; }

/// Most files name no devices, and tell them by their PCI class alone.
class Finder : public pugi::xml_tree_walker {
 public:
  bool for_each(pugi::xml_node& node) override {
    const std::string_view kind = node.attribute("class").value();
    if (is(node, "pci") &&
        (kind.starts_with("0x03") || kind.starts_with("0x12") || !node.child("gpu").empty())) {
      gpus.push_back(node);
    } else if (is(node, "net") ||
               (is(node, "pci") && kind.starts_with("0x02") && node.child("nic").child("net").empty())) {
      nics.push_back(node);
    }
    return depth() < deepest && gpus.size() <= most_devices && nics.size() <= most_devices;
  }

  std::vector<pugi::xml_node> gpus;
  std::vector<pugi::xml_node> nics;
};

/// The PCI device that a <net> belongs to, or its <nic> if that hangs on the CPU.
pugi::xml_node slot_of(pugi::xml_node node) {
  if (!is(node, "net")) return node;
  return is(node.parent().parent(), "pci") ? node.parent().parent() : node.parent();
}

/// From the root down to the parent.
std::vector<pugi::xml_node> ancestors_of(pugi::xml_node node) {
  std::vector<pugi::xml_node> nodes;
  for (node = slot_of(node).parent(); !node.empty(); node = node.parent()) nodes.push_back(node);
  std::ranges::reverse(nodes);
  return nodes;
}

GpuTopology::Device device_of(pugi::xml_node node) {
  const pugi::xml_node slot = slot_of(node);
  GpuTopology::Device device{node.attribute(is(node, "net") ? "name" : "busid").value()};
  for (const pugi::xml_node above : ancestors_of(node)) {
    if (is(above, "cpu")) device.numa = index_of(above.attribute("numaid").value());
  }
  device.pcie_lanes = index_of(slot.attribute("link_width").value()).value_or(0);
  device.pcie_gt_s = leading_number(slot.attribute("link_speed").value()).value_or(0);
  const pugi::xml_attribute direct = (is(node, "net") ? node : node.child("gpu")).attribute("gdr");
  if (!direct.empty()) device.gpu_direct = direct.as_int() != 0;
  return device;
}

/// To the other GPU, or to NVLink switches (class 0x0680) if both have such links.
long long nvlinks_between(pugi::xml_node from, pugi::xml_node to) {
  const auto to_switch = [](pugi::xml_node link) { return has(link.attribute("tclass").value(), "0x0680"); };
  const bool switched = !to.child("gpu").find_child(to_switch).empty();
  long long count = 0;
  for (const pugi::xml_node link : from.child("gpu").children("nvlink")) {
    const bool direct = std::string_view(link.attribute("target").value()) == to.attribute("busid").value();
    if (direct || (switched && to_switch(link))) count += link.attribute("count").as_int();
  }
  return count;
}

std::string way_between(pugi::xml_node from, pugi::xml_node to) {
  if (from == to) return "X";
  if (const long long links = nvlinks_between(from, to); links > 0) return "NV" + std::to_string(links);
  const std::vector<pugi::xml_node> ours = ancestors_of(from);
  const std::vector<pugi::xml_node> theirs = ancestors_of(to);
  const pugi::xml_node shared = *std::prev(std::ranges::mismatch(ours, theirs).in1);
  if (!is(shared, "pci")) return is(shared, "cpu") ? "PHB" : "SYS";
  return ours == theirs ? "PIX" : "PXB";
}

void read(const Capture& capture, Observation& observation) {
  const std::string text = capture.text();
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size()); !parsed) {
    const auto breaks = std::ranges::count(std::string_view(text).substr(0, parsed.offset), '\n');
    const Line& line = capture.lines[std::min<std::size_t>(breaks, capture.lines.size() - 1)];
    throw base::InputError(capture.at(line), std::string("this XML is broken: ") + parsed.description(),
                           "Save the whole file that NCCL_TOPO_DUMP_FILE names.");
  }
  Finder found;
  if (!document.traverse(found)) {
    throw base::InputError(observation.where, "this topology is deeper or larger than any server's",
                           "Give the file of one server, as NCCL_TOPO_DUMP_FILE writes it.");
  }
  auto topology = std::make_shared<GpuTopology>();
  for (const pugi::xml_node nic : found.nics) topology->nics.push_back(device_of(nic));
  for (const pugi::xml_node gpu : found.gpus) {
    topology->gpus.push_back(device_of(gpu));
    const auto way = [&](pugi::xml_node other) { return way_between(gpu, other); };
    std::ranges::transform(found.gpus, std::back_inserter(topology->to_gpus.emplace_back()), way);
    std::ranges::transform(found.nics, std::back_inserter(topology->to_nics.emplace_back()), way);
  }
  observation.figures = {{"gpus", topology->gpus.size()}, {"nics", topology->nics.size()}};
  observation.content = std::move(topology);
}

}  // namespace

Reader nccl_topology_reader() { return {"nccl-topology", recognises, read}; }

}  // namespace closwright::formats::host
