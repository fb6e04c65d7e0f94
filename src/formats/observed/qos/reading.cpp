#include "formats/observed/qos/reading.hpp"

#include "base/text.hpp"
#include "formats/observed/host/fields.hpp"

namespace closwright::formats {
namespace qos {

Setting Reading::number(std::string_view text, int line, double most, double least) {
  if (text.empty()) return {};
  const std::optional<double> value = host::number_of(text);
  if (value && *value >= least && *value <= most) return {*value, line};
  result.bad_lines.push_back(line);
  return {};
}

Setting Reading::after(const Statement& statement, std::string_view key, double factor) {
  Setting setting = number(statement.after(key), statement.line);
  setting.value *= factor;
  return setting;
}

Setting Reading::size_after(const Statement& statement, std::string_view key) {
  const auto at = static_cast<std::size_t>(std::ranges::find(statement.words, key) - statement.words.begin());
  const std::string_view unit = statement.word(at + 2);
  if (unit == "bytes") return after(statement, key);
  if (unit == "kbytes") return after(statement, key, 1024);
  return unit == "mbytes" ? after(statement, key, 1024 * 1024) : Setting{};
}

std::vector<int> Reading::list(std::string_view text, int line, int most) {
  std::vector<int> numbers;
  for (const std::string_view item : base::split(text, ',')) {
    const std::size_t dash = item.find('-');
    const Setting first = number(base::trim(item.substr(0, dash)), line, most);
    const Setting last = dash == std::string_view::npos ? first : number(item.substr(dash + 1), line, most);
    for (int i = first.whole(); first.known() && last.known() && i <= last.whole(); ++i) numbers.push_back(i);
  }
  return numbers;
}

std::vector<int> Reading::list(const Statement& statement, std::size_t from, int most) {
  std::string text;
  for (std::size_t i = from; i < statement.words.size(); ++i) {
    const bool joins = statement.word(i) == "to" && !text.empty();
    if (!leading(statement.word(joins ? i + 1 : i), 0).known()) break;
    text += joins ? "-" + statement.words[++i] : "," + statement.words[i];
  }
  return list(text, statement.line, most);
}

const Statement* Reading::find(const Definitions& definitions, std::string_view kind, std::string_view name,
                               int line, PortQos* port) {
  if (const auto found = definitions.find(name); found != definitions.end()) return found->second;
  result.dangling.push_back(
      {std::string(kind), std::string(name), port == nullptr ? "" : port->name, line, !definitions.empty()});
  if (port != nullptr) port->dangling = true;
  return nullptr;
}

PortQos& Reading::add_port(std::string_view name, int line) {
  PortQos& port = result.ports.emplace_back();
  port.name = name;
  port.line = line;
  port.watchdog = flag(false, line);
  for (int i = 0; i <= last_class; ++i) {
    ClassQos& own = port.classes.at(i);
    own.pfc = own.ecn = flag(false, line);
    own.queue = count(i, line);
  }
  return port;
}

void Reading::sum_headrooms() {
  result.taken = result.headroom_pool;
  if (result.taken.known()) return;
  for (const PortQos& port : result.ports) {
    for (const ClassQos& own : port.classes) {
      if (port.up && own.pfc.on() && own.headroom.known())
        result.taken = {result.taken.value + own.headroom.value, own.headroom.line};
    }
  }
}

DscpMap usual_map(int line) {
  DscpMap map;
  for (int dscp = 0; dscp <= last_dscp; ++dscp) map.at(dscp) = count(dscp / 8, line);
  return map;
}

Setting leading(std::string_view text, int line) {
  const std::optional<double> value = host::number_of(text.substr(0, text.find_first_not_of("0123456789.")));
  return value && *value < 1e6 ? Setting{*value, line} : Setting{};
}

int queue_number(std::string_view name) {
  static constexpr std::array<std::string_view, 8> names{"be",  "af1", "af2", "af3",
                                                         "af4", "ef",  "cs6", "cs7"};
  if (name.size() == 1 && name[0] >= '0' && name[0] <= '7') return name[0] - '0';
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

}  // namespace qos

SwitchQos qos_of(const SwitchConfig& config) {
  using enum SwitchConfig::Dialect;
  switch (config.dialect) {
    case sonic:
      return qos::read_sonic(config.root);
    case cumulus:
      return qos::read_cumulus(config.root);
    case eos:
      return qos::read_eos(config.root);
    case huawei:
      return qos::read_huawei(config.root);
    case h3c:
      return qos::read_h3c(config.root);
    default:
      return {};
  }
}

}  // namespace closwright::formats
