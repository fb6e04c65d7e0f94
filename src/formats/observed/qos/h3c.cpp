#include "formats/observed/qos/reading.hpp"

namespace closwright::formats::qos {
namespace {

/// Comware counts in the chip's cells, and a config does not name the chip. This is Tomahawk 4's and 5's.
constexpr double cell = 254;

constexpr auto speeds = std::to_array<std::pair<std::string_view, int>>({{"Ten-GigabitEthernet", 10},
                                                                         {"Twenty-FiveGigE", 25},
                                                                         {"FortyGigE", 40},
                                                                         {"FiftyGigE", 50},
                                                                         {"HundredGigE", 100},
                                                                         {"TwoHundredGigE", 200},
                                                                         {"FourHundredGigE", 400},
                                                                         {"EightHundredGigE", 800}});

class H3c : public Reading {
 public:
  explicit H3c(const Statement& root) {
    for (const Statement& statement : root.children) read_global(statement);
    const auto map = std::make_shared<const DscpMap>(dscps_);
    for (const Statement& statement : root.children) {
      const std::string_view name = statement.word(1);
      const auto* kind =
          std::ranges::find_if(speeds, [&](const auto& one) { return name.starts_with(one.first); });
      if (!statement.is("interface") || kind == speeds.end() || name.find('.') != std::string_view::npos)
        continue;
      PortQos& port = add_port(name, statement.line);
      port.gbps = count(kind->second, port.line);
      port.class_of_dscp = map;
      read_port(port, statement);
    }
    sum_headrooms();
  }

 private:
  Curve curve_of(const Statement& statement) {
    return {after(statement, "low-limit", cell), after(statement, "high-limit", cell),
            after(statement, "discard-probability")};
  }

  void read_table(const Statement& table, std::span<Setting> map) {
    for (const Statement& row : table.children) {
      if (!row.is("import")) continue;
      const Setting to = number(row.after("export"), row.line, last_class);
      for (const int from : list(row, 1, static_cast<int>(map.size()) - 1)) map[from] = to;
    }
  }

  void read_global(const Statement& statement) {
    if (statement.is("qos map-table dscp-dot1p")) read_table(statement, dscps_);
    if (statement.is("qos map-table dot1p-lp")) read_table(statement, queues_);
    if (statement.is_any({"qos wred queue table *", "qos wred table *"}))
      tables_[statement.words.back()] = &statement;
    if (statement.is("priority-flow-control poolid * headroom")) {
      result.headroom_pool = {result.headroom_pool.value + after(statement, "headroom", cell).value,
                              statement.line};
    } else if (statement.is("priority-flow-control deadlock precision")) {
      step_ms_ = statement.has("high") ? 10 : (statement.has("low") ? 1000 : 100);
    } else if (statement.is("priority-flow-control deadlock cos * interval")) {
      detection_ = after(statement, "interval");
    } else if (statement.is("priority-flow-control deadlock auto-recover cos * delay")) {
      restoration_ = after(statement, "delay");
    } else if (statement.is("priority-flow-control")) {
      everywhere_.push_back(&statement);
    }
    for (const Statement& child : statement.children) {
      if (child.has("low-limit")) result.curves.push_back(curve_of(child));
    }
  }

  static std::vector<ClassQos*> classes_in(PortQos& port, int queue) {
    std::vector<ClassQos*> found;
    for (ClassQos& own : port.classes) {
      if (own.queue.known() && own.queue.whole() == queue) found.push_back(&own);
    }
    return found;
  }

  /// "queue 3 ...", in a table or after a port's "qos wred".
  void read_marking(PortQos& port, const Statement& statement) {
    for (ClassQos* own : classes_in(port, queue_number(statement.after("queue")))) {
      if (statement.has("ecn")) own->ecn = flag(true, statement.line);
      if (statement.has("low-limit") &&
          (!statement.has("drop-level") || statement.after("drop-level") == "0"))
        static_cast<Curve&>(*own) = curve_of(statement);
    }
  }

  void read_pfc(PortQos& port, const Statement& statement, Setting& pfc) {
    const int line = statement.line;
    if (statement.is_any({"enable", "auto"}, 1)) pfc = flag(true, line);
    if (statement.is("deadlock enable", 1)) port.watchdog = flag(true, line);
    const bool listing = statement.is("no-drop dot1p", 1);
    if (!listing && !statement.is("dot1p *", 1)) return;
    for (ClassQos& own : port.classes) own.pfc.line = listing && !own.pfc.on() ? line : own.pfc.line;
    for (const int priority : list(statement, listing ? 3 : 2, last_class)) {
      ClassQos& own = port.classes.at(priority);
      if (listing) own.pfc = flag(true, line);
      if (statement.has("headroom")) own.headroom = after(statement, "headroom", cell);
      if (statement.has("static")) own.xoff = after(statement, "static", cell);
      // The share of the buffer that one queue alone comes to hold.
      const Setting share = number(statement.after("dynamic"), line, 100);
      if (share.known() && share.value < 100) own.alpha = {share.value / (100 - share.value), line};
    }
  }

  void apply(PortQos& port, const Statement& statement) {
    const int line = statement.line;
    if (statement.is("shutdown")) port.up = false;
    if (statement.is("mtu")) port.mtu = after(statement, "mtu");
    if (statement.is("speed") && leading(statement.word(1), line).known())
      port.gbps = after(statement, "speed", 0.001);
    if (statement.is_any({"qos trust dscp", "qos trust dot1p"}))
      port.trusts_dscp = flag(statement.has("dscp"), line);
    if (statement.is("qos apply policy * inbound")) port.class_of_dscp = nullptr;
    if (statement.is("qos wred queue")) read_marking(port, statement);
    if (statement.is("qos wred apply *")) {
      const Statement* table = find(tables_, "WRED table", statement.word(3), line, &port);
      for (ClassQos& own : port.classes) own.ecn = table == nullptr ? Setting{} : flag(false, table->line);
      for (const Statement& row : table == nullptr ? std::span<const Statement>() : table->children)
        read_marking(port, row);
    }
    if (!statement.is_any({"qos wfq * group", "qos wrr * group"})) return;
    for (ClassQos* own : classes_in(port, queue_number(statement.word(2)))) {
      own->strict = flag(statement.word(4) == "sp", line);
      own->weight = number(statement.word(6), line);
    }
  }

  void read_port(PortQos& port, const Statement& interface) {
    port.trusts_dscp = flag(false, port.line);
    for (int i = 0; i <= last_class; ++i) port.classes.at(i).queue = queues_.at(i);
    Setting pfc = flag(false, port.line);
    for (const Statement* statement : everywhere_) read_pfc(port, *statement, pfc);
    for (const Statement& statement : interface.children) {
      if (statement.is("priority-flow-control")) read_pfc(port, statement, pfc);
      apply(port, statement);
    }
    for (ClassQos& own : port.classes) own.pfc = pfc.off() ? pfc : own.pfc;
    if (!port.watchdog.on()) return;
    port.detection = {detection_.value * step_ms_, detection_.line};
    port.restoration = {restoration_.value * step_ms_, restoration_.line};
  }

  Definitions tables_;
  std::vector<const Statement*> everywhere_;
  DscpMap dscps_ = usual_map(0);
  std::array<Setting, class_count> queues_{{{2, 0}, {0, 0}, {1, 0}, {3, 0}, {4, 0}, {5, 0}, {6, 0}, {7, 0}}};
  double step_ms_ = 100;
  Setting detection_;
  Setting restoration_;
};

}  // namespace

SwitchQos read_h3c(const Statement& root) { return std::move(H3c(root).result); }

}  // namespace closwright::formats::qos
