#include "description/catalogue.hpp"
#include "description/declarations.hpp"

namespace closwright::description {
namespace {

using base::Time;

constexpr Time longest_timer = std::chrono::seconds{10};
constexpr Time shortest_timer = std::chrono::nanoseconds{100};

template <class T>
Type<T> with_sending_keys(Record<T>& record, const char* window, const char* variable) {
  const auto window_type =
      types::or_word(types::or_word(types::size(1), "bdp", Sending::bdp_window), "none", Sending::no_window);
  const auto rtt_type =
      types::or_word(types::or_word(types::time(Time{1}, longest_timer), "longest", Sending::longest_rtt),
                     "own", Sending::own_rtt);
  return record.short_form("kind")
      .key("window", &T::window, window_type, preset(window),
           "The most payload that a connection leaves unacknowledged. `bdp` is the base round trip at the "
           "speed of the slowest link.")
      .key("variable_window", &T::variable_window, types::boolean(), preset(variable),
           "Whether the window shrinks in step with the rate.")
      .key("base_rtt", &T::base_rtt, rtt_type, preset("longest"),
           "The round trip without queues: the longest in the fabric, each connection's own, or a time.")
      .key("pacing", &T::pacing, types::boolean(), preset("true"),
           "Whether packets are spaced at the current rate. If not, only the window holds a sender back.")
      .type();
}

/// Takes the values of the variant, the NIC's unless another is named, for keys that are left out.
RecordKeys::Expander dcqcn_variant() {
  return [from_variant = from_catalogue("dcqcn.yaml", "variant")](const Value& value) {
    return from_variant(value.holding(overlay(parse_yaml("variant: nic", "default", false), value.node)));
  };
}

Type<Dcqcn> dcqcn_type() {
  const Fallback by_variant = derived("by `variant`");
  Record<Dcqcn> record("dcqcn");
  record.expand(dcqcn_variant())
      .remark("kind", types::word({"dcqcn"}), derived("`dcqcn`"), "DCQCN: senders slow down on ECN marks.")
      .key("variant", &Dcqcn::variant,
           types::choice<Dcqcn::Variant>({{"nic", Dcqcn::Variant::nic}, {"paper", Dcqcn::Variant::paper}}),
           preset("nic"),
           "The rules and defaults of ConnectX NICs, or of the 2015 paper. See catalogue/dcqcn.yaml.")
      .key("notification", &Dcqcn::notification,
           types::choice<Dcqcn::Notification>(
               {{"cnp", Dcqcn::Notification::cnp}, {"ack", Dcqcn::Notification::ack}}),
           preset("cnp"),
           "How a mark gets back: in a CNP of strict priority, or as a flag on the acknowledgement.")
      .key("cnp_interval", &Dcqcn::cnp_interval, types::time({}, longest_timer), by_variant,
           "The least time between two notifications of one connection.")
      .key("g", &Dcqcn::g, types::number(0, 1), by_variant, "The gain of alpha's moving average.")
      .key("initial_alpha", &Dcqcn::initial_alpha, types::number(0, 1), preset("1"),
           "Alpha at the first mark.")
      .key("alpha_interval", &Dcqcn::alpha_interval, types::time(shortest_timer, longest_timer), by_variant,
           "The period of alpha's update.")
      .key("decrease_interval", &Dcqcn::decrease_interval, types::time({}, longest_timer), by_variant,
           "The period at which the rate is cut if a notification came. With 0, each one cuts at once.")
      .key("increase_interval", &Dcqcn::increase_interval, types::time(shortest_timer, longest_timer),
           by_variant, "The rate rises each time this passes without a cut.")
      .key("byte_counter", &Dcqcn::byte_counter, types::or_word<base::Bytes>(types::size(1), "none", 0),
           by_variant, "It also rises each time this much is sent without a cut.")
      .key("fast_recovery_steps", &Dcqcn::fast_recovery_steps, types::integer(0, 1000), by_variant,
           "Rises that only close in on the rate from before the cut.")
      .key("additive_increase", &Dcqcn::additive_increase, types::rate({}), by_variant,
           "The step of the target rate after fast recovery.")
      .key("hyper_increase", &Dcqcn::hyper_increase, types::rate({}), by_variant,
           "The larger step that follows.")
      .key("min_rate", &Dcqcn::min_rate, types::rate(), preset("100Mb/s"), "The rate never falls below this.")
      .key("clamp_target", &Dcqcn::clamp_target, types::boolean(), by_variant,
           "Whether every cut resets the target rate, or only a cut that follows a rise.");
  return with_sending_keys(record, "none", "false");
}

Type<Hpcc> hpcc_type() {
  Record<Hpcc> record("hpcc");
  record
      .remark("kind", types::word({"hpcc"}), required(),
              "HPCC: senders follow the load that switches report.")
      .key("target", &Hpcc::target, types::number(0.01, 1), preset("0.95"), "The utilisation aimed at.")
      .key("max_stage", &Hpcc::max_stage, types::integer(0, 1000), preset("5"),
           "Round trips of additive increase before a multiplicative one.")
      .key("additive_increase", &Hpcc::additive_increase, types::rate({}), derived("40Mb/s for each 100G"),
           "The step that brings flows to fair shares.")
      .key("min_rate", &Hpcc::min_rate, types::rate(), preset("100Mb/s"), "The rate never falls below this.")
      .key("every_ack", &Hpcc::every_ack, types::boolean(), preset("true"),
           "Whether the rate reacts to every acknowledgement, or once a round trip.")
      .key("per_hop", &Hpcc::per_hop, types::boolean(), preset("false"),
           "Whether each hop has a rate of its own, the least being used.")
      .key("telemetry_bytes", &Hpcc::telemetry_bytes, types::size(0, 1000), preset("42"),
           "What telemetry adds to each data packet and acknowledgement.");
  return with_sending_keys(record, "bdp", "true");
}

Type<NoControl> no_control_type() {
  Record<NoControl> record("none");
  record.remark("kind", types::word({"none"}), required(), "Senders stay at line rate.");
  return with_sending_keys(record, "none", "false");
}

}  // namespace

Type<CongestionControl> congestion_control_type() {
  return Kinds<CongestionControl>().add(dcqcn_type()).add(hpcc_type()).add(no_control_type()).type();
}

}  // namespace closwright::description
