#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/observed/observation.hpp"

/// The files of OpenSM, read as its version 3.3.23 reads them.
namespace closwright::formats {

/// partitions.conf
struct Partitions : Content {
  static constexpr int default_key = 0x7fff;

  struct Member {
    enum class Who : std::uint8_t { port, adapters, manager };
    enum class Level : std::uint8_t { limited, full, both };

    int line = 0;
    int key = 0;  ///< Its low 15 bits. A definition without one gets the lowest that is free so far.
    Who who = Who::port;
    std::uint64_t guid = 0;
    Level level = Level::limited;
  };

  struct Fault {
    int line = 0;
    std::string cause;
  };

  std::vector<Member> members;  ///< In the file's order, without switches and routers.
  /// OpenSM then drops the whole file, and makes every port a full member of the default partition.
  std::optional<Fault> error;
  std::optional<Fault> doubt;  ///< What OpenSM does from there on cannot be foreseen.
};

/// opensm.conf
struct OpensmOptions : Content {
  struct Option {
    int line = 0;
    std::string key;
    std::string value;
  };

  std::vector<Option> options;

  /// The last of that key, or nullptr.
  [[nodiscard]] const Option* find(std::string_view key) const;
};

extern const Reader partitions_reader;
extern const Reader opensm_options_reader;

}  // namespace closwright::formats
