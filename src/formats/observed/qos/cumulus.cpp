#include <fmt/core.h>

#include "base/text.hpp"
#include "formats/observed/qos/reading.hpp"

// Defaults are those of NVIDIA's guide to Cumulus Linux 5.12, "RDMA over Converged Ethernet".
namespace closwright::formats::qos {
namespace {

using Statements = std::vector<const Statement*>;

constexpr std::string_view global = "default-global";
constexpr int roce_class = 3;
constexpr int cnp_class = 6;
constexpr int last_port = 1024;

bool enabled(std::string_view word) { return word.starts_with("enable") || word == "on"; }

class Cumulus : public Reading {
 public:
  explicit Cumulus(const Statement& root) {
    std::vector<std::string> order;
    std::map<std::string, Statements> ports;
    for (const Statement& statement : root.children) {
      if (statement.is("qos *")) read_global(statement);
      if (!statement.is("interface *")) continue;
      for (const std::string& name : names_in(statement)) {
        if (ports[name].empty()) order.push_back(name);
        ports[name].push_back(&statement);
      }
    }
    for (const auto& [name, percent] : pools_)
      result.pool_percent = {result.pool_percent.value + percent.value, percent.line};
    for (const auto& [key, statements] : profiles_) {
      if (key.first != "congestion-control") continue;
      for (const ClassQos& queue : marking(statements)) result.curves.push_back(queue);
    }
    for (const std::string& name : order) {
      if (!ports.contains(name + "s0")) read_port(name, ports[name]);
    }
  }

 private:
  /// "swp1-4,7", "swp1s0-3", "swp1-2s0-1,swp9".
  std::vector<std::string> names_in(const Statement& statement) {
    std::vector<std::string> names;
    bool is_port = false;
    for (std::string_view item : base::split(statement.word(1), ',')) {
      if (!leading(item, 0).known()) {
        is_port = item.starts_with("swp") && item.find('.') == std::string_view::npos;
        item.remove_prefix(is_port ? 3 : 0);
      }
      if (!is_port) continue;
      const std::size_t part = item.find('s');
      for (const int port : list(item.substr(0, part), statement.line, last_port)) {
        if (part == std::string_view::npos) {
          names.push_back(fmt::format("swp{}", port));
          continue;
        }
        for (const int lane : list(item.substr(part + 1), statement.line, last_class))
          names.push_back(fmt::format("swp{}s{}", port, lane));
      }
    }
    return names;
  }

  void read_global(const Statement& statement) {
    if (statement.is("qos roce")) {
      const std::string_view state =
          statement.has("state") ? statement.after("state") : statement.after("enable");
      roce_off_ = roce_off_ || (!state.empty() && !enabled(state));
      if (!roce_.known() || statement.has("mode"))
        roce_ = flag(statement.after("mode") != "lossy", statement.line);
      if (statement.has("cable-length")) roce_cable_ = after(statement, "cable-length");
      if (roce_off_) roce_ = {};
    } else if (statement.is("qos pfc-watchdog")) {
      if (statement.has("polling-interval")) result.poll = after(statement, "polling-interval");
      if (statement.has("robustness")) polls_ = after(statement, "robustness");
    } else if (statement.is("qos traffic-pool * memory-percent")) {
      pools_[statement.words[2]] = after(statement, "memory-percent");
    } else if (statement.is("qos advance-buffer-config * ingress-lossless-buffer shared-alpha")) {
      const std::vector<std::string_view> parts = base::split(statement.word(5), '_');  // alpha_1_8
      alpha_ = parts.empty() ? Setting{} : leading(parts.back(), statement.line);
      if (parts.size() == 3 && alpha_.on()) alpha_.value = 1 / alpha_.value;
    } else if (statement.is("qos * *")) {
      profiles_[{statement.words[1], statement.words[2]}].push_back(&statement);
      defined_[statement.words[1]].emplace(statement.words[2], &statement);
    }
  }

  struct Profile {
    const Statements* statements;
    bool is_global;
    int line;  ///< That gives it to the port.
  };

  Profile profile_of(PortQos& port, const Statements& own, const std::string& section) {
    std::string name(global);
    int line = port.line;
    for (const Statement* statement : own) {
      if (statement->word(3) != section || !statement->is("interface * qos * profile *")) continue;
      name = statement->word(5);
      line = statement->line;
    }
    if (name != global) find(defined_[section], section + " profile", name, line, &port);
    return {&profiles_[{section, name}], name == global, line};
  }

  /// By queue.
  std::array<ClassQos, class_count> marking(const Statements& statements, bool with_roce = false) {
    std::array<ClassQos, class_count> queues;
    if (with_roce) {
      queues[roce_class].ecn = flag(true, roce_.line);
      static_cast<Curve&>(queues[roce_class]) = {count(150'000, roce_.line), count(1'500'000, roce_.line),
                                                 count(100, roce_.line)};
    }
    for (const Statement* statement : statements) {
      for (const int queue : list(statement->after("traffic-class"), statement->line, last_class)) {
        ClassQos& own = queues.at(queue);
        if (statement->has("ecn")) own.ecn = flag(enabled(statement->after("ecn")), statement->line);
        if (statement->has("min-threshold")) own.kmin = after(*statement, "min-threshold");
        if (statement->has("max-threshold")) own.kmax = after(*statement, "max-threshold");
        if (statement->has("probability")) own.percent = after(*statement, "probability");
      }
    }
    return queues;
  }

  void read_mapping(PortQos& port, const Profile& profile) {
    port.trusts_dscp =
        roce_.known() && profile.is_global ? flag(true, roce_.line) : flag(false, profile.line);
    std::shared_ptr<const DscpMap>& kept = maps_[profile.statements];
    DscpMap map = usual_map(port.trusts_dscp.line);
    for (const Statement* statement : *profile.statements) {
      if (statement->word(3) == "trust")
        port.trusts_dscp = flag(statement->is_any({"l3", "both"}, 4), statement->line);
      if (kept || statement->word(3) != "dscp") continue;
      const Setting to = number(statement->after("switch-priority"), statement->line, last_class);
      for (const int dscp : list(statement->word(4), statement->line, last_dscp)) map.at(dscp) = to;
    }
    if (!kept) kept = std::make_shared<const DscpMap>(map);
    port.class_of_dscp = kept;
  }

  void read_pfc(PortQos& port, const Profile& profile) {
    std::map<int, int> lines;
    Setting buffer;
    Setting xoff;
    Setting off;
    for (const Statement* statement : *profile.statements) {
      for (const int priority : list(statement->after("switch-priority"), statement->line, last_class))
        lines[priority] = statement->line;
      if (statement->is_any({"tx *", "rx *"}, 3) && !enabled(statement->word(4)))
        off = flag(false, statement->line);
      if (statement->has("cable-length")) port.metres = after(*statement, "cable-length");
      if (statement->has("port-buffer")) buffer = after(*statement, "port-buffer");
      if (statement->has("xoff-threshold")) xoff = after(*statement, "xoff-threshold");
    }
    if (lines.empty() && profile.is_global && roce_.on()) lines[roce_class] = roce_.line;
    if (!port.metres.known() && !lines.empty())
      port.metres = roce_cable_.known() ? roce_cable_ : count(100, lines.begin()->second);
    const int cause = lines.empty() ? (roce_.off() ? roce_.line : profile.line) : lines.begin()->second;
    for (ClassQos& own : port.classes) own.pfc = off.known() ? off : flag(false, cause);
    if (off.known()) return;
    for (const auto& [priority, line] : lines) {
      ClassQos& own = port.classes.at(priority);
      own.pfc = flag(true, line);
      own.alpha = alpha_;
      if (buffer.known() && xoff.known())
        own.headroom = {std::max(0.0, buffer.value - xoff.value) / static_cast<double>(lines.size()),
                        buffer.line};
    }
  }

  void read_queues(PortQos& port, const Statements& own) {
    for (int i = 0; roce_.known() && i <= last_class; ++i)
      port.classes.at(i).queue = count(i == roce_class || i == cnp_class ? i : 0, roce_.line);
    for (const Statement* statement : *profile_of(port, own, "egress-queue-mapping").statements) {
      for (const int priority : list(statement->after("switch-priority"), statement->line, last_class)) {
        if (const Setting to = number(statement->after("traffic-class"), statement->line, last_class);
            to.known())
          port.classes.at(priority).queue = to;
      }
    }
    const Profile congestion = profile_of(port, own, "congestion-control");
    std::array<ClassQos, class_count> queues =
        marking(*congestion.statements, congestion.is_global && roce_.known());
    for (const Statement* statement : *profile_of(port, own, "egress-scheduler").statements) {
      for (const int queue : list(statement->after("traffic-class"), statement->line, last_class)) {
        if (statement->has("mode"))
          queues.at(queue).strict = flag(statement->after("mode") == "strict", statement->line);
        if (statement->has("bw-percent")) queues.at(queue).weight = after(*statement, "bw-percent");
      }
    }
    for (ClassQos& one : port.classes) {
      const ClassQos& queue = queues.at(one.queue.whole());
      static_cast<Curve&>(one) = queue;
      one.ecn =
          queue.ecn.known() ? queue.ecn : flag(congestion.is_global && one.queue.off(), congestion.line);
      if (port.dangling) one.ecn = {};
      one.strict = queue.strict;
      one.weight = queue.weight;
    }
  }

  void read_port(const std::string& name, const Statements& own) {
    PortQos& port = add_port(name, own.front()->line);
    port.mtu = count(9216, port.line);
    for (const Statement* statement : own) {
      if (statement->is("link mtu", 2)) port.mtu = after(*statement, "mtu");
      if (statement->is("link state", 2)) port.up = statement->word(4) != "down";
      if (statement->is("link speed", 2) && statement->word(4).ends_with('G'))
        port.gbps = leading(statement->word(4), statement->line);
      if (statement->is("qos pfc-watchdog state", 2))
        port.watchdog = flag(enabled(statement->word(5)), statement->line);
    }
    if (port.watchdog.on() && result.poll.known()) {
      port.restoration = result.poll;
      if (polls_.known()) port.detection = {result.poll.value * polls_.value, polls_.line};
    }
    read_mapping(port, profile_of(port, own, "mapping"));
    read_pfc(port, profile_of(port, own, "pfc"));
    read_queues(port, own);
  }

  std::map<std::pair<std::string, std::string>, Statements> profiles_;
  std::map<std::string, Definitions> defined_;
  std::map<const Statements*, std::shared_ptr<const DscpMap>> maps_;
  std::map<std::string, Setting> pools_;
  Setting roce_;  ///< Known if `qos roce` is set, and on if that is lossless.
  bool roce_off_ = false;
  Setting roce_cable_;
  Setting alpha_;
  Setting polls_;
};

}  // namespace

SwitchQos read_cumulus(const Statement& root) { return std::move(Cumulus(root).result); }

}  // namespace closwright::formats::qos
