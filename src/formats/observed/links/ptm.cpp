#include "formats/observed/links/listing.hpp"
#include "formats/observed/links/readers.hpp"
#include "formats/observed/links/scan.hpp"

/// The part of Graphviz's language that PTM and NVIDIA Air use: "leaf1":"swp1" -- "spine1":"swp1".
namespace closwright::formats::links {
namespace {

using Kind = Wiring::Kind;

struct Token {
  std::string_view text;
  int line = 0;
  bool is_name = false;
};

bool is_edge(std::string_view text) { return text.starts_with("--") || text.starts_with("->"); }

/// The length of the token that starts `text`; 0 for a quote that is not closed.
std::size_t token_length(std::string_view text) {
  constexpr std::string_view marks = "{}[];,=:\" \t";
  if (is_edge(text)) return 2;
  std::size_t end = 1;
  if (text.front() == '"') {
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return end < text.size() ? end + 1 : 0;
  }
  if (has(marks, text.substr(0, 1))) return 1;
  while (end < text.size() && !has(marks, text.substr(end, 1)) && !is_edge(text.substr(end))) ++end;
  return end;
}

std::vector<Token> tokens_of(const Capture& capture, Observation& seen) {
  std::vector<Token> tokens;
  bool in_comment = false;
  for (const Line& line : capture.lines) {
    for (std::string_view text = base::trim(line.text); !text.empty(); text = base::trim(text)) {
      if (in_comment || text.starts_with("/*")) {
        const std::size_t end = text.find("*/");
        in_comment = end == std::string_view::npos;
        text.remove_prefix(in_comment ? text.size() : end + 2);
        continue;
      }
      if (text.starts_with('#') || text.starts_with("//")) break;
      const std::size_t length = token_length(text);
      if (length == 0) {
        seen.skip(line);
        break;
      }
      const std::string_view token = text.substr(0, length);
      tokens.push_back(
          {unquoted(token), line.number, !is_edge(token) && !has("{}[];,=:", token.substr(0, 1))});
      text.remove_prefix(length);
    }
  }
  return tokens;
}

class Graph {
 public:
  Graph(const Capture& capture, Observation& seen)
      : capture_(capture), seen_(seen), tokens_(tokens_of(capture, seen)) {}

  void read() {
    int depth = 0;
    while (at_ < tokens_.size()) {
      if (accept("{")) {
        ++depth;
      } else if (accept("}")) {
        --depth;
      } else if (tokens_[at_].is_name && depth > 0) {
        statement();
      } else if (depth > 0 && !accept(";") && !accept(",")) {
        doubt(tokens_[at_++].line);
      } else if (depth <= 0) {
        ++at_;
      }
    }
    if (depth != 0)
      throw base::InputError(capture_.at(capture_.lines.back()), "the graph's braces do not match",
                             "Check that the file is whole.");
    listing_.finish(seen_);
  }

 private:
  bool accept(std::string_view mark) {
    const bool there = at_ < tokens_.size() && !tokens_[at_].is_name && tokens_[at_].text == mark;
    at_ += there ? 1 : 0;
    return there;
  }

  std::string_view name() { return at_ < tokens_.size() && tokens_[at_].is_name ? tokens_[at_++].text : ""; }

  void doubt(int line) {
    if (seen_.unread.empty() || seen_.unread.back().line != line)
      seen_.skip(capture_.lines[line - capture_.lines.front().number]);
  }

  /// Skips a list of attributes, and gives the `function` in it.
  std::string_view attributes() {
    std::string_view function;
    while (accept("[")) {
      while (at_ < tokens_.size() && !accept("]")) {
        if (tokens_[at_++].text == "function" && accept("=")) function = name();
      }
    }
    return function;
  }

  Wiring::End end_at(std::string_view device, int line) {
    Wiring::End end{listing_.device(device, line)};
    if (accept(":")) end.port = name();
    return end;
  }

  void statement() {
    const int line = tokens_[at_].line;
    const std::string_view first = name();
    if (accept("=") || first == "subgraph") {
      name();
    } else if (is_one_of(first, {"graph", "node", "edge"})) {
      attributes();
    } else {
      Wiring::End near = end_at(first, line);
      const int device = near.device;
      bool cabled = false;
      for (; accept("--") || accept("->"); cabled = true) {
        const std::string_view peer = name();
        if (peer.empty()) return doubt(line);
        Wiring::End far = end_at(peer, line);
        listing_.add({.a = near, .b = far, .line = line});
        near = std::move(far);
      }
      const std::string_view function = attributes();
      if (!cabled && !function.empty()) set_role(listing_.wiring->devices[device], function);
    }
  }

  static void set_role(Wiring::Device& device, std::string_view function) {
    device.role = function;
    if (is_one_of(function, {"host", "server", "oob-server"})) device.kind = Kind::host;
    if (has_any(function, {"leaf", "spine", "tor", "exit", "internet", "switch"}))
      device.kind = Kind::network_switch;
  }

  const Capture& capture_;
  Observation& seen_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  Listing listing_{Wiring::Source::intended};
};

/// A drawing is a graph too, but its edges name no ports.
bool recognises(const Capture& capture) {
  const auto opens = [](std::string_view text) {
    return is_one_of(Scan(text.substr(0, text.find('{'))).word(), {"graph", "digraph", "strict"});
  };
  return early(capture, opens) && std::ranges::any_of(capture.lines, [](const Line& line) {
           const std::size_t edge = std::min(line.text.find("--"), line.text.find("->"));
           return edge != std::string_view::npos && has(line.text.substr(0, edge), ":") &&
                  has(line.text.substr(edge), ":");
         });
}

}  // namespace

Reader ptm() {
  return {"ptm", recognises, [](const Capture& capture, Observation& seen) { Graph(capture, seen).read(); }};
}

}  // namespace closwright::formats::links
