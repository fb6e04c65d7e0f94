#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace closwright::formats {

struct Ns3Setting {
  std::string key;
  std::vector<std::string> values;  ///< Of a map: its pairs, without their count.
  int line = 0;
};

/// The keys that the simulator reads. It skips every other word.
std::vector<std::string> ns3_keys();
bool is_ns3_key(std::string_view word);

/// The settings of a config.txt in file order, repeated and unknown ones included. An unknown word takes the
/// rest of its line for values, up to the next word that looks like a key.
std::vector<Ns3Setting> read_ns3_config(const std::filesystem::path& path);

}  // namespace closwright::formats
