#include <cmath>

#include "config/host/host.hpp"
#include "config/linux.hpp"

namespace closwright::config::host {
namespace {

using description::Dcqcn;

/// Alpha and its gain are fixed-point numbers with ten bits.
constexpr double alpha_scale = 1024;
constexpr double byte_counter_unit = 64;
constexpr std::int64_t longest_timer_us = 131'071;
constexpr std::int64_t largest_field = 0x7fff'ffff;

/// A value that the NIC's units change by more than this share is reported.
constexpr double tolerance = 0.01;

class Registers {
 public:
  Registers(const Fabric& fabric, Output& output) : fabric_(&fabric), output_(&output) {}

  /// The whole number in the range that is nearest to what the description's `key` comes to.
  [[nodiscard]] std::int64_t nearest(std::string_view key, double exact, std::int64_t least,
                                     std::int64_t most, std::string_view unit) const {
    const double value = std::clamp(std::round(exact), static_cast<double>(least), static_cast<double>(most));
    if (std::abs(value - exact) > tolerance * exact) {
      output_->cannot(
          fmt::format("DCQCN's {} of {:g} {}", key, exact, unit), fabric_->name,
          fmt::format("The nearest that a ConnectX takes is written: {:.0f} {}. Simulate with that.", value,
                      unit));
    }
    return static_cast<std::int64_t>(value);
  }

  [[nodiscard]] std::int64_t timer(std::string_view key, base::Time time, std::int64_t least = 1,
                                   std::int64_t most = longest_timer_us) const {
    return nearest(key, base::to_us(time), least, most, "us");
  }

  [[nodiscard]] std::int64_t rate(std::string_view key, base::Rate rate) const {
    return nearest(key, rate.gbps() * 1000, 1, largest_field, "Mb/s");
  }

 private:
  const Fabric* fabric_;
  Output* output_;
};

void add_enable(std::string& text, bool on) {
  add_line(text,
           "  for priority in {{0..7}}; do\n    put \"$ecn/roce_rp/enable/$priority\" {0}\n"
           "    put \"$ecn/roce_np/enable/$priority\" {0}\n  done",
           on ? 1 : 0);
}

void add_dcqcn(std::string& text, const Dcqcn& dcqcn, const Fabric& fabric, Output& output) {
  const Registers registers(fabric, output);
  const auto put = [&](std::string_view file, std::int64_t value) {
    add_line(text, "  put \"$ecn/{}\" {}", file, value);
  };
  put("roce_np/min_time_between_cnps", registers.timer("cnp_interval", dcqcn.cnp_interval, 0, 4095));
  put("roce_rp/dce_tcp_g", 1024 - registers.nearest("g", dcqcn.g * alpha_scale, 1, 1024, "1,024ths"));
  put("roce_rp/dce_tcp_rtt", registers.timer("alpha_interval", dcqcn.alpha_interval));
  put("roce_rp/initial_alpha_value",
      registers.nearest("initial_alpha", dcqcn.initial_alpha * alpha_scale, 1, 1023, "1,024ths"));
  put("roce_rp/rate_reduce_monitor_period",
      registers.timer("decrease_interval", dcqcn.decrease_interval, 1, largest_field));
  // As simulated, each cut takes alpha / 2 of the rate, the first one too.
  put("roce_rp/rpg_gd", 11);
  put("roce_rp/rpg_min_dec_fac", 50);
  put("roce_rp/rate_to_set_on_first_cnp", 0);
  put("roce_rp/rpg_min_rate", registers.rate("min_rate", dcqcn.min_rate));
  put("roce_rp/clamp_tgt_rate", dcqcn.clamp_target ? 1 : 0);
  put("roce_rp/rpg_time_reset", registers.timer("increase_interval", dcqcn.increase_interval));
  put("roce_rp/rpg_byte_reset",
      registers.nearest("byte_counter", static_cast<double>(dcqcn.byte_counter) / byte_counter_unit,
                        dcqcn.byte_counter == 0 ? 0 : 1, 32'767, "units of 64 bytes"));
  put("roce_rp/rpg_threshold",
      registers.nearest("fast_recovery_steps", dcqcn.fast_recovery_steps, 1, 31, "steps"));
  put("roce_rp/rpg_ai_rate", registers.rate("additive_increase", dcqcn.additive_increase));
  put("roce_rp/rpg_hai_rate", registers.rate("hyper_increase", dcqcn.hyper_increase));

  if (dcqcn.variant != Dcqcn::Variant::nic || dcqcn.notification != Dcqcn::Notification::cnp) {
    output.cannot("the rules of DCQCN's paper, or marks on acknowledgements", fabric.name,
                  "A ConnectX follows its own rules with these values. Simulate with 'variant: nic' and "
                  "'notification: cnp'.");
  }
}

}  // namespace

std::string congestion_control(const Fabric& fabric, Output& output) {
  const description::CongestionControl& control = fabric.spec->congestion_control;
  if (fabric.spec->transport == description::Transport::tcp &&
      !std::holds_alternative<description::Dctcp>(control) &&
      !std::holds_alternative<description::Cubic>(control)) {
    output.cannot("a congestion control that Linux's TCP does not have", fabric.name,
                  "The server's own is kept. Simulate with 'dctcp' or 'cubic'.");
  }
  if (!speaks_roce(fabric)) return {};

  std::string text;
  const auto* dcqcn = std::get_if<Dcqcn>(&control);
  const bool off = std::holds_alternative<description::NoControl>(control);
  add_enable(text, !off);
  const auto cnp = std::ranges::find(fabric.classes, TrafficClass::Use::cnp, &TrafficClass::use);
  if (cnp != fabric.classes.end()) {
    add_line(text, "  put \"$ecn/roce_np/cnp_dscp\" {}\n  put \"$ecn/roce_np/cnp_802p_prio\" {}", cnp->dscp,
             cnp->priority);
  }
  if (dcqcn != nullptr) add_dcqcn(text, *dcqcn, fabric, output);
  if (dcqcn == nullptr && !off) {
    output.cannot(
        "a congestion control other than DCQCN, which is the one that a ConnectX has", fabric.name,
        "DCQCN is switched on with the NIC's own values. Simulate with 'congestion_control: dcqcn'.");
  } else if (description::sending_of(control).window != description::Sending::no_window) {
    output.cannot("a window for RoCE", fabric.name, "None is written. Simulate with 'window: none'.");
  }
  return text;
}

}  // namespace closwright::config::host
