#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/observed/qos/qos.hpp"
#include "formats/observed/switch/config.hpp"

/// What the dialects' readers of QoS share.
namespace closwright::formats::qos {

using Definitions = std::map<std::string, const Statement*, std::less<>>;

inline constexpr int last_class = 7;
inline constexpr int last_dscp = 63;

inline Setting flag(bool on, int line) { return {on ? 1.0 : 0.0, line}; }
inline Setting count(int value, int line) { return {static_cast<double>(value), line}; }

class Reading {
 public:
  SwitchQos result;

  /// Not known for an empty text; nor for one that is no number in the range, whose line is then noted.
  Setting number(std::string_view text, int line, double most = 1e10, double least = 0);

  /// The number after `key`, times `factor`.
  Setting after(const Statement& statement, std::string_view key, double factor = 1);

  /// The same with a unit after it. Not known in units that depend on the chip.
  Setting size_after(const Statement& statement, std::string_view key);

  /// "3,4" or "0-2".
  std::vector<int> list(std::string_view text, int line, int most);

  /// The same in several words, with "3 to 5", up to the first word that is neither.
  std::vector<int> list(const Statement& statement, std::size_t from, int most);

  /// Null, with a dangling reference noted, if there is none of that name.
  const Statement* find(const Definitions& definitions, std::string_view kind, std::string_view name,
                        int line, PortQos* port);

  /// With PFC and ECN off, and each class in the queue of its number.
  PortQos& add_port(std::string_view name, int line);

  /// Where ports take their headroom from a pool, that is what they take of the buffer.
  void sum_headrooms();
};

/// Each DSCP's upper three bits.
DscpMap usual_map(int line);

/// The number that `text` begins with, as in "400g-8".
Setting leading(std::string_view text, int line);

/// "be", "af1" ... "cs7", or a digit; -1 for anything else.
int queue_number(std::string_view name);

SwitchQos read_sonic(const Statement& root);
SwitchQos read_cumulus(const Statement& root);
SwitchQos read_eos(const Statement& root);
SwitchQos read_huawei(const Statement& root);
SwitchQos read_h3c(const Statement& root);

}  // namespace closwright::formats::qos
