#pragma once

#include <string>
#include <vector>

#include "monitor/samples.hpp"

/// The part of gNMI that a subscriber needs. Field numbers are those of gnmi.proto in openconfig/gnmi.
namespace closwright::monitor::gnmi {

enum class Encoding : std::uint8_t { json = 0, proto = 2, json_ietf = 4 };

/// Asks for a stream of samples of all below `path`, such as "interfaces/interface/state".
std::string subscribe_request(std::string_view path, Millis interval, Encoding encoding);

struct Leaf {
  std::string path;               ///< "/interfaces/interface/state/oper-status", without modules.
  std::vector<std::string> keys;  ///< Of the lists on the way.
  std::string text;
};

/// The values in a SubscribeResponse. A leaf-list gives one for each item. Throws if it is damaged.
std::vector<Leaf> leaves_of(std::string_view response);

/// "UP" of "openconfig-interfaces:UP".
std::string_view without_module(std::string_view name);

}  // namespace closwright::monitor::gnmi
