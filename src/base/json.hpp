#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "base/finding.hpp"

namespace closwright::base {

/// Keeps keys in the order in which they are set.
using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// Worst first.
Json to_json(Findings findings);

/// Bytes that are not UTF-8, which only a file's name can bring, become U+FFFD.
std::string dump(const Json& json, int indent = -1);

}  // namespace closwright::base
