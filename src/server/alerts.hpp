#pragma once

#include "monitor/client.hpp"
#include "monitor/store/store.hpp"
#include "server/state.hpp"

namespace closwright::server {

inline constexpr std::int64_t most_notes = 10'000;
inline constexpr monitor::Millis end_of_time = 7'258'118'400'000;

/// Those that fired during the span, the newest first.
std::vector<KeptAlert> kept_alerts(const monitor::Store& store, const Site& site, monitor::Span span);

/// Keeps one alert for each cause from one diagnosis to the next.
class AlertKeeper {
 public:
  /// A cause that comes and goes would otherwise be a new alert each time.
  static constexpr int misses_to_resolve = 3;

  /// `found` is what was wrong at `at`.
  void update(State& state, const std::vector<monitor::Alert>& found, monitor::Millis at);

 private:
  struct Absence {
    monitor::Millis from = 0;
    int misses = 0;
  };
  std::map<std::int64_t, Absence> absent_;
};

/// Tells a receiver of each alert that fires or is resolved, until it has been heard.
class Webhook {
 public:
  /// Throws InputError.
  explicit Webhook(const monitor::Endpoint& endpoint);

  /// Call it often: it waits longer after each failure.
  void deliver(State& state);

 private:
  monitor::Client client_;
  bool alertmanager_;  ///< The receiver is Alertmanager itself, and not one of its kind of receivers.
  monitor::Millis next_try_ = 0;
  monitor::Millis next_reminder_ = 0;
  monitor::Millis pause_ = 0;
};

}  // namespace closwright::server
