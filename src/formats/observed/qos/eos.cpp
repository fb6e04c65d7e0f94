#include "formats/observed/qos/reading.hpp"

namespace closwright::formats::qos {
namespace {

class Eos : public Reading {
 public:
  explicit Eos(const Statement& root) {
    // EOS swaps the two lowest classes.
    for (int dscp = 0; dscp < 16; ++dscp) map_.at(dscp).value = dscp < 8 ? 1 : 0;
    for (const Statement& statement : root.children) read_global(statement);
    for (const Statement& statement : root.children) {
      if (statement.is("platform trident mmu queue profile * apply")) read_buffers(statement);
    }
    const auto map = std::make_shared<const DscpMap>(map_);
    for (const Statement& statement : root.children) {
      const std::string_view name = statement.word(1);
      if (!statement.is("interface") || !name.starts_with("Ethernet") ||
          name.find('.') != std::string_view::npos)
        continue;
      PortQos& port = add_port(name, statement.line);
      port.class_of_dscp = map;
      read_port(port, statement);
    }
    sum_headrooms();
  }

 private:
  Curve curve_of(const Statement& statement) {
    return {size_after(statement, "minimum-threshold"), size_after(statement, "maximum-threshold"),
            after(statement, "max-mark-probability")};
  }

  void read_global(const Statement& statement) {
    if (statement.is("qos profile *")) profiles_[statement.words[2]] = &statement;
    if (statement.is("interface *")) interfaces_[statement.words[1]] = &statement;
    if (statement.is("platform trident mmu queue profile *") && !statement.has("apply"))
      buffers_[statement.words[5]] = &statement;
    if (statement.is("platform trident mmu headroom-pool limit bytes"))
      result.headroom_pool = after(statement, "bytes");
    if (statement.is("qos map dscp") && statement.has("traffic-class")) {
      const Setting to = number(statement.after("traffic-class"), statement.line, last_class);
      for (const int dscp : list(statement, 3, last_dscp)) map_.at(dscp) = to;
    }
    if (statement.is("qos map traffic-class") && statement.has("tx-queue")) {
      const Setting to = number(statement.after("tx-queue"), statement.line, last_class);
      for (const int one : list(statement, 3, last_class)) queues_.at(one) = to;
    }
    if (statement.is("priority-flow-control pause watchdog default")) {
      if (statement.has("timeout")) detection_ = after(statement, "timeout", 1000);
      if (statement.has("recovery-time")) restoration_ = after(statement, "recovery-time", 1000);
      if (statement.has("polling-interval")) result.poll = after(statement, "polling-interval", 1000);
    }
    if (statement.is("interface defaults")) {
      if (const Statement* mtu = statement.find("mtu")) routed_mtu_ = after(*mtu, "mtu");
    }
    for (const Statement& queue : statement.children) {
      if (const Statement* marking = queue.find("random-detect ecn minimum-threshold"))
        result.curves.push_back(curve_of(*marking));
    }
  }

  void read_buffers(const Statement& applied) {
    const Statement* profile = find(buffers_, "mmu queue profile", applied.word(5), applied.line, nullptr);
    if (profile == nullptr) return;
    if (const Statement* headroom = profile->find("ingress headroom bytes"))
      headroom_ = after(*headroom, "bytes");
    if (const Statement* threshold = profile->find("ingress threshold *")) {
      const std::string_view text = threshold->word(2);
      alpha_ = number(text.substr(text.starts_with("1/") ? 2 : 0), threshold->line, 128, 1);
      if (text.starts_with("1/") && alpha_.known()) alpha_.value = 1 / alpha_.value;
    }
  }

  void read_queue(PortQos& port, const Statement& queue) {
    const Setting which = number(queue.word(1), queue.line);
    for (ClassQos& own : port.classes) {
      if (!which.known() || own.queue.value != which.value) continue;
      if (own.ecn.off()) own.ecn.line = queue.line;
      for (const Statement& statement : queue.children) {
        if (statement.is_any({"no priority", "priority strict"}))
          own.strict = flag(statement.is("priority"), statement.line);
        if (statement.is("bandwidth percent")) own.weight = after(statement, "percent");
        if (!statement.is("random-detect ecn minimum-threshold")) continue;
        static_cast<Curve&>(own) = curve_of(statement);
        own.ecn = flag(true, statement.line);
      }
    }
  }

  void apply(PortQos& port, const Statement& block, Setting& pfc) {
    for (const Statement& statement : block.children) {
      const int line = statement.line;
      if (statement.is("shutdown")) port.up = false;
      if (statement.is("mtu")) port.mtu = after(statement, "mtu");
      if (statement.is("speed") && statement.words.back().find('g') != std::string::npos)
        port.gbps = leading(statement.words.back(), line);
      if (statement.is_any({"qos trust *", "no qos trust"}))
        port.trusts_dscp = flag(statement.has("dscp"), line);
      if (statement.is("service-policy type qos input")) port.class_of_dscp = nullptr;
      if (statement.is_any({"priority-flow-control on", "priority-flow-control mode on"}))
        pfc = flag(true, line);
      if (statement.is("no priority-flow-control pause watchdog")) port.watchdog = flag(false, line);
      if (statement.is_any({"tx-queue *", "uc-tx-queue *"})) read_queue(port, statement);
      if (!statement.is("priority-flow-control priority *")) continue;
      for (ClassQos& own : port.classes) own.pfc.line = own.pfc.on() ? own.pfc.line : line;
      for (const int priority : list(statement, 2, last_class))
        port.classes.at(priority).pfc = flag(statement.has("no-drop"), line);
    }
  }

  void read_port(PortQos& port, const Statement& interface) {
    std::vector<const Statement*> blocks{&interface};
    if (const Statement* member = interface.find("channel-group *")) {
      const auto channel = interfaces_.find("Port-Channel" + member->words[1]);
      if (channel != interfaces_.end()) blocks.push_back(channel->second);
    }
    const bool routed = blocks.back()->find("no switchport") != nullptr;
    port.trusts_dscp = flag(routed, port.line);
    if (routed) port.mtu = routed_mtu_.known() ? routed_mtu_ : count(1500, port.line);
    if (detection_.on()) port.watchdog = flag(true, detection_.line);
    for (int i = 0; i <= last_class; ++i) {
      if (queues_.at(i).known()) port.classes.at(i).queue = queues_.at(i);
    }
    Setting pfc = flag(false, port.line);
    for (const Statement* block : blocks) {
      if (const Statement* used = block->find("service-profile *")) {
        if (const Statement* profile = find(profiles_, "qos profile", used->word(1), used->line, &port))
          apply(port, *profile, pfc);
      }
      apply(port, *block, pfc);
    }
    if (port.watchdog.on()) {
      port.detection = detection_;
      port.restoration = restoration_;
    }
    for (ClassQos& own : port.classes) {
      if (pfc.off()) own.pfc = pfc;
      if (!own.pfc.on()) continue;
      own.headroom = headroom_;
      own.alpha = alpha_;
    }
  }

  Definitions profiles_;
  Definitions buffers_;
  Definitions interfaces_;
  DscpMap map_ = usual_map(0);
  std::array<Setting, class_count> queues_;
  Setting headroom_;
  Setting alpha_;
  Setting detection_;
  Setting restoration_;
  Setting routed_mtu_;
};

}  // namespace

SwitchQos read_eos(const Statement& root) { return std::move(Eos(root).result); }

}  // namespace closwright::formats::qos
