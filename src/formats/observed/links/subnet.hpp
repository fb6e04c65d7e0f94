#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "formats/observed/counters.hpp"
#include "formats/observed/wiring.hpp"

namespace closwright::formats::links {

/// Sets the speed from the lanes and a generation ("NDR") or one lane's gigabits ("106.25", "100").
void set_rate(Wiring::Link& link, int width, std::string_view lane);

/// The same from "4xNDR". False if the word is no such thing.
bool set_rate(Wiring::Link& link, std::string_view word);

/// From "ACT", "Initialize" and the like.
void set_state(Wiring::Link& link, std::string_view state);

/// With its width and unit, by its name in the InfiniBand specification.
Counters::Counter port_counter(std::string_view name, std::string_view value);

/// Collects what the tools of InfiniBand print, each cable mostly twice.
class Subnet {
 public:
  /// The position of the device with this GUID, which is added if it is new.
  int device(std::uint64_t guid, int line);

  /// The same for a device that is known only by some text.
  int device(std::string_view key, int line);

  Wiring::Device& operator[](int position) { return wiring_->devices[position]; }

  /// False if one of its ports has another cable already.
  bool add(Wiring::Link link);

  [[nodiscard]] bool has_link(int device, int port) const { return links_.contains(key_of(device, port)); }

  void add_idle(Wiring::End end);

  /// For tools that list idle ports too: a device is complete if none of its ports is left out.
  void list_port(int device, int port);

  Counters& counters() { return wiring_->counters; }

  /// Reads the devices' names out of their descriptions, and hands everything over.
  void finish(Observation& seen);

 private:
  static std::uint64_t key_of(int device, int port) {
    return (static_cast<std::uint64_t>(device) << 16U) | static_cast<std::uint64_t>(port);
  }

  std::shared_ptr<CountedWiring> wiring_ = std::make_shared<CountedWiring>();
  std::unordered_map<std::uint64_t, int> by_guid_;
  std::unordered_map<std::string, int> by_key_;
  std::unordered_map<std::uint64_t, std::size_t> links_;
  std::unordered_map<int, int> listed_;
};

}  // namespace closwright::formats::links
