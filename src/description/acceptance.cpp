#include "description/acceptance.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "description/declarations.hpp"

namespace closwright::description {
namespace {

using T = Acceptance;

Fallback unjudged() { return derived("not judged"); }

Type<T::Bandwidth> bandwidth_type() {
  const auto parse = [](const std::string& text) {
    if (!base::trim(text).ends_with('%')) return T::Bandwidth{.rate = base::parse_rate(text)};
    return T::Bandwidth{.share = base::parse_number(text, 0.01, 1)};
  };
  return {[parse](const Value& value) { return types::parsed(value, "a rate or a percentage", parse); },
          {Shape::Kind::text, "rate or percentage"}};
}

/// An empty list would be taken for one that was left out.
Type<std::vector<std::string>> names_type() {
  const auto list = types::list(types::name());
  return {[read = list.read](const Value& value) {
            std::vector<std::string> names = read(value);
            if (names.empty()) value.fail("this list is empty", "Name one at least, or leave the key out.");
            return names;
          },
          list.shape};
}

Type<T::Firmware> firmware_type() {
  return Record<T::Firmware>()
      .key("adapters", &T::Firmware::adapters, names_type(), unjudged(), "Of the servers' adapters.")
      .key("switches", &T::Firmware::switches, names_type(), unjudged(), "Of InfiniBand switches.")
      .key("modules", &T::Firmware::modules, names_type(), unjudged(), "Of the optical modules at both ends.")
      .type();
}

Type<T::Range> power_type() {
  const auto dbm = types::number(-39, 30);
  return Record<T::Range>()
      .key("min", &T::Range::min, dbm, unjudged(), "Of every lane.")
      .key("max", &T::Range::max, dbm, unjudged(), "Of every lane.")
      .then([](const T::Range& range, const Value& value) {
        if (range.min && range.max && *range.min > *range.max)
          value.fail_at("min", "it is above 'max'", "Exchange the two.");
      })
      .type();
}

Type<T> acceptance_type() {
  const auto counters =
      types::map("COUNTER", types::word({error_counter_names.begin(), error_counter_names.end()}),
                 types::large_integer(0, 1'000'000'000'000));
  return Record<T>()
      .key("hosts", &T::hosts, types::hostlist(), derived(),
           "The scope is the links of these servers and of `switches`; without either, all links.")
      .key("switches", &T::switches, types::hostlist(), derived(), "The delivered switches.")
      .key("fabrics", &T::fabrics, names_type(), derived("all"), "Narrows the scope to these fabrics.")
      .key("full_speed", &T::full_speed, types::boolean(), preset("false"),
           "Whether a file must show the planned speed. A link that is seen slower always fails.")
      .key("min_bandwidth", &T::min_bandwidth, bandwidth_type(), unjudged(),
           "In one direction: a rate such as 360G, or a share of the planned line rate such as 90%.")
      .key("max_latency", &T::max_latency, types::time(base::Time{1}), unjudged(),
           "Of a test's whole path, at its best size.")
      .key("test_trunks", &T::test_trunks, types::boolean(), preset("true"),
           "Whether those two also hold for links between switches.")
      .key("firmware", &T::firmware, firmware_type(), preset("{}"), "The versions that are allowed.")
      .key("max_increase", &T::max_increase, counters, unjudged(),
           "At each end during the burn-in: `link_flaps`, `link_recoveries`, `symbol_errors`, "
           "`receive_errors`, `remote_errors`, `integrity_errors`, `buffer_overruns`, `transmit_discards`.")
      .key("max_raw_ber", &T::max_raw_ber, types::number(0, 1), unjudged(),
           "The bit error rate before forward error correction.")
      .key("max_effective_ber", &T::max_effective_ber, types::number(0, 1), unjudged(), "The same after it.")
      .key("rx_power_dbm", &T::rx_power_dbm, power_type(), preset("{}"), "The light that each end receives.")
      .key("tx_power_dbm", &T::tx_power_dbm, power_type(), preset("{}"), "The light that each end sends.")
      .key("min_burn_in", &T::min_burn_in, types::time(std::chrono::seconds{1}), unjudged(),
           "The time between the readings before and after.")
      .type();
}

}  // namespace

void declare_acceptance(Record<Description>& record) {
  record.key("acceptance", &Description::acceptance, types::boxed(acceptance_type()), derived(),
             "A contract's thresholds, by which `audit` judges each link.");
}

}  // namespace closwright::description
