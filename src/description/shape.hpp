#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace closwright::description {

/// What a key accepts. The reader's declarations produce it, and the JSON Schema and the reference of keys
/// are written from it, so the three cannot disagree.
struct Shape {
  enum class Kind : std::uint8_t {
    text,
    quantity,
    number,
    integer,
    boolean,
    choice,
    list,
    map,
    record,
    either
  };

  Kind kind = Kind::text;
  std::string label;                 ///< For people: "size", "1 to 3".
  std::vector<std::string> choices;  ///< Of a choice.
  std::vector<Shape> parts;          ///< A record's keys, the item of a list or map, or the alternatives.
  std::string short_key;             ///< Of a record: the key that a lone scalar stands for.

  // Of a record's key:
  std::string key;
  std::string help;
  std::string fallback;
  bool required = false;
};

/// The shape of a whole description.
const Shape& description_shape();

/// A JSON Schema (draft 2020-12) that editors can check a description against.
std::string json_schema();

/// The Markdown of docs/keys.md.
std::string key_reference();

}  // namespace closwright::description
