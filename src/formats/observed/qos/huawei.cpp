#include "formats/observed/qos/reading.hpp"

namespace closwright::formats::qos {
namespace {

constexpr std::string_view usual = "default";

class Huawei : public Reading {
 public:
  explicit Huawei(const Statement& root) {
    for (const Statement& statement : root.children) read_global(statement);
    for (const Statement& statement : root.children) {
      const std::string_view name = statement.word(1);
      if (statement.is("interface") && name.find("GE") != std::string_view::npos &&
          name.find('.') == std::string_view::npos) {
        read_port(statement);
      }
    }
    sum_headrooms();
  }

 private:
  /// Without `buffer-size`, the limits are shares of a queue's buffer.
  Curve curve_of(const Statement& profile) {
    const Statement* found = profile.find("ecn buffer-size");
    if (found == nullptr) found = profile.find("color green buffer-size");
    if (found == nullptr || found->has("cell")) return {};
    return {after(*found, "low-limit"), after(*found, "high-limit"), after(*found, "discard-percentage")};
  }

  void read_global(const Statement& statement) {
    if (statement.is("diffserv domain *")) domains_[statement.words[2]] = &statement;
    if (statement.is("interface *")) interfaces_[statement.words[1]] = &statement;
    if (statement.is("dcb pfc") && statement.words.size() <= 3)
      pfcs_[std::string(statement.words.size() == 3 ? statement.word(2) : usual)] = &statement;
    if (statement.is("dcb pfc deadlock-detect interval")) step_ = after(statement, "interval");
    if (statement.is("qos buffer headroom-pool size")) result.headroom_pool = size_after(statement, "size");
    if (statement.is("ai-service") && statement.find("ai-ecn") != nullptr) own_ecn_ = true;
    if (statement.is("drop-profile *")) {
      drops_[statement.words[1]] = &statement;
      result.curves.push_back(curve_of(statement));
    }
  }

  /// The default domain and profile are there without being defined.
  const Statement* named(const Definitions& definitions, const char* kind, std::string_view name, int line,
                         PortQos& port) {
    return name == usual && !definitions.contains(usual) ? nullptr
                                                         : find(definitions, kind, name, line, &port);
  }

  std::shared_ptr<const DscpMap> map_of(const Statement* domain) {
    std::shared_ptr<const DscpMap>& kept = maps_[domain];
    if (kept) return kept;
    DscpMap map = usual_map(domain == nullptr ? 0 : domain->line);
    // Models differ in where the DSCPs go that no standard names.
    for (int dscp = 0; dscp <= last_dscp; ++dscp) {
      if (dscp % 8 != 0 && dscp != 46 && (dscp % 2 != 0 || dscp > 38)) map.at(dscp) = {};
    }
    for (const Statement& statement : domain == nullptr ? std::span<const Statement>() : domain->children) {
      if (!statement.is("ip-dscp-inbound")) continue;
      const int queue = queue_number(statement.after("phb"));
      for (const int dscp : list(statement, 1, last_dscp))
        map.at(dscp) = queue < 0 ? Setting{} : count(queue, statement.line);
    }
    kept = std::make_shared<const DscpMap>(map);
    return kept;
  }

  void read_pfc(PortQos& port, const Statement& enable) {
    const std::string_view name = enable.word(3).empty() || enable.word(3) == "mode" ? usual : enable.word(3);
    const Statement* profile = named(pfcs_, "PFC profile", name, enable.line, port);
    for (ClassQos& own : port.classes) own.pfc = flag(false, enable.line);
    // A profile has priority 3 unless told otherwise, and deadlock detection is always on.
    port.classes[3].pfc = port.watchdog = flag(true, enable.line);
    if (profile == nullptr) return;
    for (const Statement& statement : profile->children) {
      if (statement.has("deadlock-detect") || statement.has("deadlock-recovery")) {
        if (!step_.known() || !statement.has("time")) continue;
        (statement.has("deadlock-detect") ? port.detection : port.restoration) =
            after(statement, "time", step_.value);
      } else if (statement.is_any({"priority *", "undo priority *"}) &&
                 leading(statement.words.back(), 0).known()) {
        const bool on = statement.is("priority");
        for (const int priority : list(statement, on ? 1 : 2, last_class))
          port.classes.at(priority).pfc = flag(on, statement.line);
      }
    }
  }

  void read_queue(PortQos& port, const Statement& statement) {
    for (const int queue : list(statement.word(2), statement.line, last_class)) {
      ClassQos& own = port.classes.at(queue);
      if (statement.word(3) == "ecn") own.ecn = flag(true, statement.line);
      if (statement.is("drr weight", 3)) own.weight = after(statement, "weight");
      if (!statement.is("wred *", 3)) continue;
      if (const Statement* profile = named(drops_, "drop-profile", statement.word(4), statement.line, port))
        static_cast<Curve&>(own) = curve_of(*profile);
    }
  }

  void apply(PortQos& port, const Statement& statement) {
    const int line = statement.line;
    if (statement.is("shutdown")) port.up = false;
    if (statement.is("mtu")) port.mtu = after(statement, "mtu");
    if (statement.is("speed") && leading(statement.word(1), line).known())
      port.gbps = after(statement, "speed", 0.001);
    if (statement.is_any({"trust dscp", "trust 8021p"})) port.trusts_dscp = flag(statement.has("dscp"), line);
    if (statement.is("trust upstream *")) {
      port.class_of_dscp = statement.word(2) == "none"
                               ? nullptr
                               : map_of(named(domains_, "diffserv domain", statement.word(2), line, port));
    }
    if (statement.is("dcb pfc enable")) read_pfc(port, statement);
    if (statement.is("qos queue *")) read_queue(port, statement);
    if (statement.is("qos")) {
      for (std::size_t at = 1; at < statement.words.size(); ++at) {
        if (!statement.is_any({"drr *", "pq *"}, at)) continue;
        for (const int queue : list(statement, at + 1, last_class))
          port.classes.at(queue).strict = flag(statement.word(at) == "pq", line);
      }
    }
    if (!statement.is("dcb pfc buffer *")) return;
    for (const int priority : list(statement.word(3), line, last_class)) {
      if (statement.has("hdrm")) port.classes.at(priority).headroom = size_after(statement, "hdrm");
      if (statement.has("static")) port.classes.at(priority).xoff = size_after(statement, "static");
    }
  }

  void read_port(const Statement& interface) {
    PortQos& port = add_port(interface.word(1), interface.line);
    // The part of a split port keeps the name of the whole.
    if (port.name.find(':') == std::string::npos) port.gbps = leading(port.name, port.line);
    port.class_of_dscp = map_of(named(domains_, "diffserv domain", usual, port.line, port));
    std::vector<const Statement*> blocks{&interface};
    if (const Statement* member = interface.find("eth-trunk *")) {
      const auto trunk = interfaces_.find("Eth-Trunk" + member->words[1]);
      if (trunk != interfaces_.end()) blocks.push_back(trunk->second);
    }
    if (blocks.back()->find("undo portswitch") == nullptr) port.trusts_dscp = flag(false, port.line);
    for (ClassQos& own : port.classes) {
      own.strict = flag(true, port.line);
      if (own_ecn_) own.ecn = {};
    }
    for (const Statement* block : blocks) {
      for (const Statement& statement : block->children) apply(port, statement);
    }
  }

  Definitions domains_;
  Definitions pfcs_;
  Definitions drops_;
  Definitions interfaces_;
  std::map<const Statement*, std::shared_ptr<const DscpMap>> maps_;
  Setting step_;
  bool own_ecn_ = false;  ///< The switch chooses its thresholds.
};

}  // namespace

SwitchQos read_huawei(const Statement& root) { return std::move(Huawei(root).result); }

}  // namespace closwright::formats::qos
