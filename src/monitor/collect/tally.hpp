#pragma once

#include <map>
#include <mutex>

#include "monitor/agent/counter.hpp"
#include "monitor/samples.hpp"

namespace closwright::monitor {

/// Makes readings of values that come one by one, each at its own time. Any thread may call it.
class Tally {
 public:
  struct Key {
    Place place;
    Metric metric = Metric::tx_bytes;
    std::string part;  ///< Such as a queue or a lane. Parts are merged as the metric is.
    auto operator<=>(const Key&) const = default;
  };

  /// A running count of `unit`s, which stops at `bits` if there are any. True when it has just stopped.
  bool count(const Key& key, Millis at, std::optional<std::uint64_t> value, double unit = 1,
             unsigned bits = 0);

  void level(const Key& key, Millis at, double value);

  /// What has come since the last call. A key's first value only begins its span.
  void take(Millis now, std::vector<Reading>& readings);

 private:
  struct Term {
    Counter counter;
    Span span;
    std::optional<double> value;
  };

  std::mutex mutex_;
  std::map<Key, Term> terms_;
};

}  // namespace closwright::monitor
