#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "formats/observed/wiring.hpp"

namespace closwright::formats::links {

/// Collects a wiring that someone wrote down, in which devices are known by name.
class Listing {
 public:
  explicit Listing(Wiring::Source source) { wiring->source = source; }

  /// Its position; it is added if it is new.
  int device(std::string_view name, int line);

  /// A cable that is listed again, from either end, counts once.
  void add(Wiring::Link link);

  /// Reports ports that have two cables, and hands the wiring over.
  void finish(Observation& seen);

  std::shared_ptr<Wiring> wiring = std::make_shared<Wiring>();

 private:
  std::unordered_map<std::string, int> positions_;
  std::unordered_set<std::string> cables_;
  std::unordered_set<std::string> ports_;
  std::vector<std::string> clashes_;  ///< Their lines.
};

}  // namespace closwright::formats::links
