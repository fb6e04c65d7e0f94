#pragma once

#include <string>
#include <string_view>

namespace closwright::base {

/// The length of the UTF-8 character that starts `text`, or 0 if it is not a valid one.
std::size_t utf8_length(std::string_view text);

bool is_utf8(std::string_view text);

/// Text as editors and spreadsheets save it, as UTF-8 with \n line ends and no byte-order mark.
/// It reads UTF-8, UTF-16 in either byte order, GB18030 and Windows-1252, tried in that order.
/// Throws InputError, naming `file`, for bytes that are not text.
std::string decode_text(std::string bytes, const std::string& file);

}  // namespace closwright::base
