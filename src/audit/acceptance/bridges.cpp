#include "audit/acceptance/bridges.hpp"

namespace closwright::audit::acceptance {

Bridges::Bridges(const cabling::Layout& layout) : layout_(layout), bridge_(layout.wires.size()) {
  std::vector<std::vector<Id>> sockets;
  for (Id socket = 0; socket < layout.sockets.size(); ++socket) {
    const Id node = layout.sockets[socket].node;
    if (node >= sockets.size()) sockets.resize(node + 1);
    sockets[node].push_back(socket);
  }
  nodes_.resize(sockets.size());
  for (Id root = 0; root < nodes_.size(); ++root) {
    if (nodes_[root].parent != none) continue;
    nodes_[root].parent = root;
    std::vector<Id> queue{root};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const Id node = queue[next];
      for (const Id socket : sockets[node]) {
        const cabling::Layout::Socket& far = layout.sockets[layout.sockets[socket].peer];
        if (nodes_[far.node].parent != none) continue;
        nodes_[far.node] = {node, far.link, nodes_[node].depth + 1};
        bridge_[far.link] = true;
        queue.push_back(far.node);
      }
    }
  }
  // Each link outside the tree closes a cycle, and no link of a cycle is a bridge.
  const std::vector<bool> in_tree = bridge_;
  for (Id link = 0; link < in_tree.size(); ++link) {
    if (in_tree[link]) continue;
    for (const Id other : path(layout.wires[link][0].node, layout.wires[link][1].node))
      bridge_[other] = false;
  }
}

std::vector<Id> Bridges::path(Id a, Id b) const {
  std::vector<Id> links;
  while (a != b) {
    if (nodes_[a].depth < nodes_[b].depth) std::swap(a, b);
    if (nodes_[a].depth == 0) return {};
    links.push_back(nodes_[a].link);
    a = nodes_[a].parent;
  }
  return links;
}

std::vector<Id> Bridges::between(Id a, Id b) const {
  std::vector<Id> links = path(layout_.sockets[a].node, layout_.sockets[b].node);
  std::erase_if(links, [&](Id link) { return !bridge_[link]; });
  return links;
}

}  // namespace closwright::audit::acceptance
