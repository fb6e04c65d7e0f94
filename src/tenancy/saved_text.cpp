#include "tenancy/saved_text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/encoding.hpp"
#include "base/error.hpp"

namespace closwright::tenancy {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

std::optional<std::string> recode(std::string bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string result(bytes.size() * 3, '\0');
  char* in = bytes.data();
  char* out = result.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = result.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  result.resize(result.size() - out_left);
  return result;
}

}  // namespace

SavedText::SavedText(const std::string& saved, std::string file) : name(std::move(file)) {
  const std::string as_read = base::decode_text(saved, name);
  for (const char* encoding : {"UTF-8", "UTF-16LE", "UTF-16BE", "WINDOWS-1252", "GB18030"}) {
    std::optional<std::string> own = recode(saved, encoding, "UTF-8");
    if (!own || own->find('\0') != std::string::npos || base::decode_text(*own, name) != as_read) continue;
    encoding_ = encoding;
    marked_ = own->starts_with(byte_order_mark);
    text = own->substr(marked_ ? byte_order_mark.size() : 0);
    lone_returns_ = text.find('\n') == std::string::npos && text.find('\r') != std::string::npos;
    if (lone_returns_) std::ranges::replace(text, '\r', '\n');
    if (bytes() == saved) return;
  }
  throw base::InputError({name}, "its encoding cannot be written again as it is", "Save it as UTF-8.");
}

std::string SavedText::bytes() const {
  std::string whole = std::string(marked_ ? byte_order_mark : "") + text;
  if (lone_returns_) std::ranges::replace(whole, '\n', '\r');
  if (std::optional<std::string> saved = recode(std::move(whole), "UTF-8", encoding_))
    return std::move(*saved);
  throw base::InputError({name}, fmt::format("its encoding, {}, lacks a character of the change", encoding_),
                         "Save it as UTF-8.");
}

}  // namespace closwright::tenancy
