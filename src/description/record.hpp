#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "description/types.hpp"

namespace closwright::description {

/// What happens when a key is left out.
struct Fallback {
  enum class Kind : std::uint8_t { required, value, derived };
  Kind kind = Kind::derived;
  std::string text;
};

inline Fallback required() { return {Fallback::Kind::required, ""}; }

/// YAML that is read as if the user had written it.
inline Fallback preset(const char* yaml) { return {Fallback::Kind::value, yaml}; }

/// The member is left alone, and later code works out what `how` says.
inline Fallback derived(const char* how = "") { return {Fallback::Kind::derived, how}; }

/// The part of Record that does not depend on the type being read.
class RecordKeys {
 public:
  using Setter = std::function<void(void* record, const Value&)>;
  using Expander = std::function<Node(const Value&)>;

  void add(const char* key, Shape shape, const Fallback& fallback, const char* help, Setter set);
  void read(const Value& value, void* record) const;
  [[nodiscard]] Shape shape() const;

  /// `value`'s node as a map, with a short form put under its key and `expand` applied.
  [[nodiscard]] Node long_form(const Value& value) const;

  std::string title;
  std::string short_key;
  Expander expand;

 private:
  struct Key {
    Shape shape;
    std::optional<Node> preset;
    Setter set;
  };
  [[noreturn]] void fail_unknown(const Value& value, const Node& child) const;

  std::vector<Key> keys_;
};

/// Declares the keys of a struct, once, for the reader, the JSON Schema and the reference.
template <class T>
class Record {
 public:
  explicit Record(const char* title = "") { keys_.title = title; }

  template <class Member, class Owner, class Read>
  Record& key(const char* name, Member Owner::* member, const Type<Read>& type, const Fallback& fallback,
              const char* help) {
    keys_.add(name, type.shape, fallback, help, [member, read = type.read](void* record, const Value& value) {
      static_cast<T*>(record)->*member = read(value);
    });
    return *this;
  }

  /// A key that is checked but kept nowhere.
  template <class Read>
  Record& remark(const char* name, const Type<Read>& type, const Fallback& fallback, const char* help) {
    keys_.add(name, type.shape, fallback, help,
              [read = type.read](void*, const Value& value) { read(value); });
    return *this;
  }

  /// Lets a lone scalar stand for the record with only this key set.
  Record& short_form(const char* name) {
    keys_.short_key = name;
    return *this;
  }

  /// Rewrites the node before it is read: this is how a catalogue entry supplies keys.
  Record& expand(const RecordKeys::Expander& expander) {
    keys_.expand = expander;
    return *this;
  }

  /// Runs after all keys are read, for rules that span several.
  Record& then(const std::function<void(T&, const Value&)>& step) {
    steps_.push_back(step);
    return *this;
  }

  [[nodiscard]] Type<T> type() const {
    const auto self = std::make_shared<const Record>(*this);
    return {[self](const Value& value) { return self->read(value); }, keys_.shape()};
  }

 private:
  [[nodiscard]] T read(const Value& written) const {
    const bool as_written = keys_.short_key.empty() && !keys_.expand;
    const Node rewritten = as_written ? Node{} : keys_.long_form(written);
    const Value value = written.holding(as_written ? written.node : rewritten);
    T record{};
    if constexpr (requires { record.where; }) record.where = value.node.where();
    keys_.read(value, &record);
    for (const auto& step : steps_) step(record, value);
    return record;
  }

  RecordKeys keys_;
  std::vector<std::function<void(T&, const Value&)>> steps_;
};

/// One of several records, told apart by `kind`. Each declares that key itself, as a choice.
template <class Variant>
class Kinds {
 public:
  /// The first kind is meant where none is given.
  template <class T>
  Kinds& add(const Type<T>& type) {
    const Shape& record = type.shape.kind == Shape::Kind::either ? type.shape.parts.back() : type.shape;
    for (const std::string& word : record.parts.front().choices) {
      words_.push_back(word);
      readers_.emplace_back([read = type.read](const Value& value) { return Variant{read(value)}; });
    }
    records_.push_back(record);
    return *this;
  }

  [[nodiscard]] Type<Variant> type() const {
    const Type<std::size_t> word = types::word(words_);
    Shape shape{.kind = Shape::Kind::either, .parts = records_};
    shape.parts.insert(shape.parts.begin(), word.shape);
    return {[word, readers = readers_](const Value& value) {
              if (value.node.kind == Node::Kind::scalar) return readers[word.read(value)](value);
              const Node* kind = value.node.find("kind");
              if (kind != nullptr) return readers[word.read(value.child(*kind))](value);
              kind = value.node.find(short_form_key);
              return readers[kind == nullptr ? 0 : word.read(value.holding(*kind))](value);
            },
            shape};
  }

 private:
  std::vector<std::string> words_;
  std::vector<std::function<Variant(const Value&)>> readers_;
  std::vector<Shape> records_;
};

}  // namespace closwright::description
