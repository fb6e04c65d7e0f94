#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace closwright::monitor {

/// The database could not be read or written. What was being written is rolled back.
class StoreError : public std::runtime_error {
 public:
  StoreError(const std::string& cause, bool no_room) : runtime_error(cause), full(no_room) {}
  bool full;
};

struct Blob {
  std::string_view bytes;
};

/// A statement that is being run. Text that it returns lasts until the next row.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement) : statement_(statement) {}

  bool next();
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::optional<std::int64_t> maybe(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string_view text(int column) const;

  void bind(std::int64_t value);
  void bind(std::optional<std::int64_t> value);
  void bind(double value);
  void bind(std::string_view value);
  void bind(Blob value);

 private:
  struct Reset {
    void operator()(sqlite3_stmt* statement) const;
  };
  void check(int code) const;

  std::unique_ptr<sqlite3_stmt, Reset> statement_;
  int bound_ = 0;
};

/// A connection, for one thread at a time. It throws StoreError.
class Database {
 public:
  Database(const std::string& path, bool writable);

  /// `sql` is a literal, and is prepared once.
  template <class... Values>
  [[nodiscard]] Rows query(const char* sql, const Values&... values) {
    Rows rows(prepared(sql));
    (rows.bind(values), ...);
    return rows;
  }

  template <class... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }

  /// The first column of the first row.
  template <class... Values>
  [[nodiscard]] std::optional<std::int64_t> number(const char* sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? rows.maybe(0) : std::nullopt;
  }

  template <class Action>
  void transaction(const Action& action) {
    run("BEGIN");
    try {
      action();
      run("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

  void script(const std::string& sql);
  [[nodiscard]] std::int64_t last_id() const;
  [[nodiscard]] int changes() const;

  /// From the table `facts`.
  [[nodiscard]] std::optional<std::int64_t> fact(std::string_view name);
  void set_fact(std::string_view name, std::int64_t value);

 private:
  struct Close {
    void operator()(sqlite3* handle) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  sqlite3_stmt* prepared(const char* sql);
  void roll_back();

  std::unique_ptr<sqlite3, Close> handle_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

/// Makes or migrates the tables, if `writable`. Throws StoreError for another program's file, or a later
/// release's.
void prepare_schema(Database& database, bool writable);

}  // namespace closwright::monitor
