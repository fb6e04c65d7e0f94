#include <algorithm>

#include "formats/observed/host/adapters.hpp"
#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/readers.hpp"

namespace closwright::formats::host {
namespace {

/// The columns of the address and of the interface may be empty, so each word is known by its form.
std::optional<Gid> gid_of(const Line& line) {
  if (std::ranges::count(line.text, ':') != 7) return std::nullopt;
  const Words words = words_of(line.text);
  if (words.size() < 5 || !has(words[3], ":")) return std::nullopt;
  const std::optional<int> port = index_of(words[1]);
  const std::optional<int> index = index_of(words[2]);
  if (!port || !index) return std::nullopt;
  Gid gid{std::string(words[0]), *port, *index, std::string(words[3]), base::parse_ipv4(words[4])};
  gid.line = line.number;
  const std::size_t version = gid.ipv4 ? 5 : 4;
  if (version >= words.size() || (words[version] != "v1" && words[version] != "v2")) return std::nullopt;
  gid.roce_version = words[version] == "v1" ? 1 : 2;
  if (version + 1 < words.size()) gid.interface = words[version + 1];
  return gid;
}

bool recognises(const Capture& capture) {
  return std::ranges::any_of(capture.lines, [](const Line& line) { return gid_of(line).has_value(); });
}

void read(const Capture& capture, Observation& observation) {
  auto content = std::make_shared<GidTable>();
  double devices = 0;
  for (const Line& line : capture.lines) {
    if (std::optional<Gid> gid = gid_of(line)) {
      if (content->gids.empty() || content->gids.back().device != gid->device) ++devices;
      content->gids.push_back(std::move(*gid));
    } else if (!is_blank(line.text) && !has(line.text, "INDEX") && !has(line.text, "n_gids_found=")) {
      observation.skip(line);
    }
  }
  observation.figures = {{"adapters", devices}, {"rows", content->gids.size()}};
  observation.content = std::move(content);
}

}  // namespace

Reader gid_reader() { return {"show-gids", recognises, read}; }

}  // namespace closwright::formats::host
