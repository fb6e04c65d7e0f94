#pragma once

#include <fmt/core.h>

#include <iterator>
#include <string>
#include <vector>

#include "config/fitting.hpp"

namespace closwright::config::cumulus {

inline constexpr std::string_view heading =
    "# Written by closwright for Cumulus Linux 5.12, from NVIDIA's guide. No real parser has checked it.\n";

/// Each command sets one value of one object, so that two files can be compared line by line.
struct Commands {
  std::string text;

  template <class... Values>
  void set(fmt::format_string<Values...> form, Values&&... values) {
    text += "nv set ";
    fmt::format_to(std::back_inserter(text), form, std::forward<Values>(values)...);
    text += '\n';
  }
};

/// Of a switch's ports, in their order.
using Names = std::vector<std::string>;

void write_qos(const Fitting& fit, const Names& names, Commands& out);
void write_routing(const Fitting& fit, const Names& names, Commands& out);
void write_filters(const Fitting& fit, const Names& names, Commands& out);

/// The site's commands that `ours` leaves standing. Throws InputError for a line that is no `nv set`.
std::string kept_of(const Fitting& fit, const Base& base, const std::string& ours);

std::optional<File> change(const File& from, const File& to);

}  // namespace closwright::config::cumulus
