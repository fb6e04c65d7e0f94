#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "audit/report.hpp"
#include "audit/subject.hpp"
#include "formats/observed/wiring.hpp"

namespace closwright::audit::cabling {

using Source = formats::Wiring::Source;

/// A device, as all sources together show it.
struct Box {
  /// A `card` is an InfiniBand adapter whose description does not tell its server.
  enum class Kind : std::uint8_t { unknown, network_switch, server, card };

  Kind kind = Kind::unknown;
  std::string name;  ///< For people: its GUID or chassis id, if it has no name of its own.
  bool named = false;
  std::uint64_t guid = 0;
  bool swept = false;   ///< A sweep of its subnet shows all of its cables,
  bool listed = false;  ///< or its own LLDP table does.
  Device planned;
};

/// One end of a cable.
struct Tip {
  std::uint32_t box = 0;
  std::string port;  ///< Empty if the source does not tell.
  const formats::Wiring::End* end = nullptr;
  int model = 0;
  std::uint32_t socket = none;  ///< See Layout.
};

struct Cable {
  std::array<Tip, 2> tips;
  const formats::Wiring::Link* link = nullptr;
  const formats::Observation* observation = nullptr;
  Source source = Source::infiniband;

  [[nodiscard]] base::Location where() const { return {observation->where.file, link->line}; }
};

struct Survey {
  std::vector<Box> boxes;
  std::vector<Cable> cables;
  std::vector<Tip> idle;

  [[nodiscard]] const Box& box(const Tip& tip) const { return boxes[tip.box]; }

  /// As the source has it.
  [[nodiscard]] Step::Spot spot(const Tip& tip) const;

  /// Gives each tip that has no socket one from `first` up: the same for the same port.
  void number_sockets(std::uint32_t first);

  /// Leaves each socket one cable. What was seen counts before what was written down, and what the plan has
  /// before what it has not. Reports where sources disagree.
  void merge_repeats(std::uint32_t planned_sockets, Report& report);
};

/// Leaves out management ports, and SHARP's aggregation nodes, which are part of a switch's chip.
Survey gather(std::span<const Seen<formats::Wiring>> sources, const Names& names);

}  // namespace closwright::audit::cabling
