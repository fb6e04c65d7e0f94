#include "config/sonic/database.hpp"

namespace closwright::config::sonic {

Field::Field(std::string_view field, std::string_view text) {
  json.reserve(field.size() + text.size() + 6);
  json.append("\"").append(field).append("\": \"").append(text).append("\"");
}

Field::Field(std::string_view field, const std::vector<std::string>& list) {
  json.append("\"").append(field).append("\": [");
  for (const std::string& item : list) json.append(&item == list.data() ? "\"" : ", \"").append(item) += '"';
  json += ']';
}

void Database::add(const std::string& table, std::string_view key, const Fields& fields) {
  add_json(table, key, "{");
  std::string& text = tables_[table];
  for (const Field& field : fields) text.append(&field == fields.data() ? "" : ", ").append(field.json);
  text += '}';
}

void Database::add_json(const std::string& table, std::string_view key, std::string_view object) {
  std::string& text = tables_[table];
  text.append(text.empty() ? "    \"" : ",\n    \"").append(key).append("\": ").append(object);
}

std::string Database::text() const {
  std::string all = "{";
  for (const auto& [table, entries] : tables_) {
    all.append(all.size() == 1 ? "\n  \"" : ",\n  \"").append(table).append("\": {\n");
    all.append(entries).append("\n  }");
  }
  all += "\n}\n";
  return all;
}

}  // namespace closwright::config::sonic
