#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"

/// The files of the ns-3 RDMA simulator that the HPCC authors published. Each is a stream of words: line
/// breaks mean nothing, there are no comments, and nothing is read past the declared number of records.
namespace closwright::formats {

/// The text that follows the last declared record.
struct Ns3Rest {
  int first_line = 0;
  std::int64_t lines = 0;  ///< Blank ones are not counted.
};

class Ns3Tokens {
 public:
  explicit Ns3Tokens(const std::filesystem::path& path, base::Bytes most = base::limits::data_file);

  /// The next word, or an empty one at the end of the file.
  std::string_view next();
  [[nodiscard]] std::string_view peek() const;

  /// Up to `most` words of the `index`th line that is not blank, for telling kinds of file apart.
  [[nodiscard]] std::vector<std::string_view> line(int index, std::size_t most) const;

  /// Where the word that was taken last stands.
  [[nodiscard]] const base::Location& where() const { return where_; }

  /// Names the record that is being read, for messages: "link 4 of 10".
  void start_record(std::string_view noun, std::int64_t index, std::int64_t declared);

  /// Takes one field with `parser`. Throws InputError if it is faulty or the file has ended.
  template <class Parser>
  auto field(std::string_view name, const Parser& parser) {
    const std::string_view word = take_field(name);
    try {
      return parser(word);
    } catch (const base::ValueError& error) {
      fail_field(name, error);
    }
  }
  std::int64_t integer(std::string_view name, std::int64_t least, std::int64_t most);

  /// Takes all that is left.
  Ns3Rest rest();

 private:
  std::string_view take_field(std::string_view name);
  [[noreturn]] void fail_field(std::string_view name, const base::ValueError& error) const;

  std::string text_;
  std::size_t offset_ = 0;
  base::Location where_;
  std::string_view noun_;
  std::int64_t index_ = 0;
  std::int64_t declared_ = 0;
};

bool is_digits(std::string_view word);

/// As ns-3 reads them: a bare rate is in bits a second, and a bare time in seconds. Both throw ValueError.
base::Rate parse_ns3_rate(std::string_view word, base::Rate least = base::limits::slowest_rate);
base::Time parse_ns3_time(std::string_view word, base::Time most);

}  // namespace closwright::formats
