#pragma once

#include "monitor/agent/counter.hpp"
#include "monitor/agent/nics.hpp"
#include "monitor/agent/rules.hpp"

namespace closwright::monitor {

/// One port of an RDMA device, or one network interface.
class NicPort {
 public:
  NicPort(const NicSettings& settings, std::filesystem::path folder, std::string name);

  void sample();

  /// None the first time.
  std::optional<Reading> report(Millis until);

  std::string interface;  ///< For ethtool.
  Millis last_seen = 0;

 private:
  using Nanos = std::chrono::nanoseconds;

  /// One of the device's counters.
  struct Term {
    std::optional<Attribute> file;
    Counter counter;
    Nanos read_at{};  ///< Just before its last value was read.
    std::int64_t report = 0;
    bool told = false;
  };

  /// One direction's bytes, where a file has them.
  struct Traffic {
    Term* term = nullptr;
    double unit = 1;
    std::optional<double> count;  ///< None if a part is unknown.
    std::vector<double> gbps;
  };

  struct Link {
    std::optional<bool> up;
    double gbps = 0;
    int lanes = 0;  ///< 0 unless it is InfiniBand.
  };

  /// By their names with # for numbers.
  using Patterns = std::multimap<std::string, Statistics::value_type, std::less<>>;

  struct Found {
    bool exists = false;
    std::optional<double> increase;
  };

  [[nodiscard]] Link read_link();
  [[nodiscard]] Found apply(const CounterRule& rule, const Patterns& ethtool);
  [[nodiscard]] Found read_file(const CounterRule& rule, std::string_view name);
  [[nodiscard]] std::optional<double> advance(Term& term, std::optional<std::uint64_t> value,
                                              Nanos before) const;
  Term& term(const std::string& key, unsigned bits);
  void add_rates(Reading& reading);

  const NicSettings& settings_;
  std::filesystem::path folder_;
  std::string name_;
  std::map<std::string, Term> terms_;
  std::array<Traffic, 2> traffic_;  ///< Sent and received.
  Link link_;
  std::int64_t reports_ = 0;
  Millis from_ = 0;
};

}  // namespace closwright::monitor
