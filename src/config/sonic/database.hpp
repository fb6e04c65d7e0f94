#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "config/fitting.hpp"
#include "config/sonic/layout.hpp"

namespace closwright::config::sonic {

/// A field of an entry. Its text needs no escaping.
struct Field {
  Field(std::string_view field, std::string_view text);
  Field(std::string_view field, std::int64_t number) : Field(field, std::to_string(number)) {}
  Field(std::string_view field, const std::vector<std::string>& list);

  std::string json;
};

using Fields = std::vector<Field>;

/// config_db.json as text, with one entry to a line.
class Database {
 public:
  void add(const std::string& table, std::string_view key, const Fields& fields = {});

  /// `key` is escaped, and `object` is JSON.
  void add_json(const std::string& table, std::string_view key, std::string_view object);

  [[nodiscard]] std::string text() const;

 private:
  std::map<std::string, std::string> tables_;
};

void write_qos(const Fitting& fit, const Layout& layout, Database& database);
void write_buffers(const Fitting& fit, const Layout& layout, Database& database);
void write_routing(const Fitting& fit, const Layout& layout, Database& database);
void write_filters(const Fitting& fit, const Layout& layout, Database& database);

/// Lays `ours` over the site's config_db.json. Throws InputError if that is none.
std::string merge(const Fitting& fit, const Base& base, const std::string& ours);

/// Reports what MACsec and the management port lack, unless the base config has it.
void report_missing_keys(const Fitting& fit);
void report_assumed_gateway(const Fitting& fit);

std::optional<File> patch(const File& from, const File& to);

}  // namespace closwright::config::sonic
