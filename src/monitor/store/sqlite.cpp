#include "monitor/store/sqlite.hpp"

#include <sqlite3.h>

namespace closwright::monitor {
namespace {

[[noreturn]] void fail(sqlite3* handle) {
  const int code = sqlite3_extended_errcode(handle);
  const bool unwritten = code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_SHMSIZE;
  throw StoreError(
      unwritten ? "the disk is full or failing, or the file may grow no more" : sqlite3_errmsg(handle),
      unwritten || code == SQLITE_FULL);
}

}  // namespace

void Rows::Reset::operator()(sqlite3_stmt* statement) const { sqlite3_reset(statement); }

void Rows::check(int code) const {
  if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
    fail(sqlite3_db_handle(statement_.get()));
}

bool Rows::next() {
  const int code = sqlite3_step(statement_.get());
  check(code);
  return code == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }
double Rows::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::optional<std::int64_t> Rows::maybe(int column) const {
  if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) return {};
  return integer(column);
}

std::string_view Rows::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Rows::bind(std::int64_t value) { check(sqlite3_bind_int64(statement_.get(), ++bound_, value)); }
void Rows::bind(double value) { check(sqlite3_bind_double(statement_.get(), ++bound_, value)); }

void Rows::bind(std::optional<std::int64_t> value) {
  if (value) {
    bind(*value);
  } else {
    check(sqlite3_bind_null(statement_.get(), ++bound_));
  }
}

void Rows::bind(std::string_view value) {
  check(sqlite3_bind_text64(statement_.get(), ++bound_, value.empty() ? "" : value.data(), value.size(),
                            SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Rows::bind(Blob value) {
  check(sqlite3_bind_blob64(statement_.get(), ++bound_, value.bytes.data(), value.bytes.size(),
                            SQLITE_TRANSIENT));
}

void Database::Close::operator()(sqlite3* handle) const { sqlite3_close(handle); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(const std::string& path, bool writable) {
  sqlite3* handle = nullptr;
  const int flags = SQLITE_OPEN_NOMUTEX | (writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
  const int code = sqlite3_open_v2(path.c_str(), &handle, flags, nullptr);
  handle_.reset(handle);
  if (code != SQLITE_OK) fail(handle);
  sqlite3_busy_timeout(handle, 5000);
}

sqlite3_stmt* Database::prepared(const char* sql) {
  auto& kept = statements_[sql];
  if (!kept) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) fail(handle_.get());
    kept.reset(statement);
  }
  return kept.get();
}

void Database::script(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail(handle_.get());
}

// It fails where SQLite has already rolled back by itself.
void Database::roll_back() { sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

std::int64_t Database::last_id() const { return sqlite3_last_insert_rowid(handle_.get()); }
int Database::changes() const { return sqlite3_changes(handle_.get()); }

std::optional<std::int64_t> Database::fact(std::string_view name) {
  return number("SELECT value FROM facts WHERE name = ?", name);
}

void Database::set_fact(std::string_view name, std::int64_t value) {
  run("REPLACE INTO facts VALUES (?, ?)", name, value);
}

}  // namespace closwright::monitor
