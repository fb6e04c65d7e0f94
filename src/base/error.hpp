#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace closwright::base {

/// Where a piece of input stands: a file and line, or a command-line argument with line 0.
struct Location {
  std::string file;
  int line = 0;

  [[nodiscard]] std::string text() const;
};

/// Input that cannot be used. `what()` is "file:line: cause", then the remedy on a line of its own.
class InputError : public std::runtime_error {
 public:
  InputError(const Location& where, std::string_view cause, std::string_view remedy);
};

/// A value that cannot be used, thrown by code that does not know where the value stands.
/// The caller that does know turns it into an InputError with `located`.
class ValueError : public std::runtime_error {
 public:
  ValueError(const std::string& cause, const std::string& remedy) : runtime_error(cause), remedy_(remedy) {}
  [[nodiscard]] const char* remedy() const { return remedy_.what(); }

 private:
  std::runtime_error remedy_;  // Unlike a string, it is copied without throwing.
};

/// Calls `action`, and reports its ValueError as a fault in `subject` (a key or a column) at `where`.
template <class Action>
auto located(const Location& where, std::string_view subject, const Action& action) {
  try {
    return action();
  } catch (const ValueError& error) {
    throw InputError(where, std::string(subject) + ": " + error.what(), error.remedy());
  }
}

/// Checks one of the program's own invariants, in every build. A failure is a bug, never bad input.
inline void ensure(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(invariant);
}

}  // namespace closwright::base
