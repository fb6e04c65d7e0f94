#include "importer/import.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "importer/fabric/import.hpp"
#include "importer/htsim/import.hpp"
#include "importer/ns3/import.hpp"
#include "importer/simai/import.hpp"

namespace closwright::importer {
namespace {

namespace fs = std::filesystem;

struct Format {
  const char* files;  ///< What to give, for a remedy.
  bool (*recognises)(const fs::path& path);
  Import (*read)(const std::vector<fs::path>& paths, const fs::path& out);
};

/// The first format that recognises one of the paths is given them all.
constexpr std::array formats{
    Format{"ibnetdiscover's output, LLDP tables or a cable sheet", fabric::recognises,
           fabric::import_cluster},
    Format{"a topology file of SimAI", simai::recognises, simai::import_run},
    Format{"htsim's .cm and .topo files", htsim::recognises, htsim::import_run},
    Format{"the config.txt of the ns-3 RDMA simulator", ns3::recognises, ns3::import_run},
};

bool is_folder_of_run(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) &&
         (simai::recognises(path) || htsim::recognises(path) || ns3::recognises(path));
}

std::string what_to_give() {
  std::vector<std::string> choices;
  choices.reserve(formats.size());
  for (const Format& format : formats) choices.emplace_back(format.files);
  return "Give " + base::join(choices, "or") + ", or its folder.";
}

void check_destination(const fs::path& out) {
  const std::string name = out.filename().string();
  std::error_code ignored;
  if (name.empty() || base::printable(name) != name || fs::is_other(out, ignored)) {
    throw base::InputError({out.string()}, "a description with side files cannot be written here",
                           "Give --out a plain file name, such as cluster.yaml.");
  }
}

}  // namespace

Import import_files(const std::vector<fs::path>& paths, const fs::path& out) {
  if (paths.empty()) throw base::InputError({"import"}, "no file is given", what_to_give());
  check_destination(out);
  for (const Format& format : formats) {
    // A simulator's folder may hold the cable list of an earlier import.
    if (&format == formats.data() && std::ranges::any_of(paths, is_folder_of_run)) continue;
    if (std::ranges::any_of(paths, format.recognises)) return format.read(paths, out);
  }
  throw base::InputError({paths.front().string()}, "there is nothing here that can be imported",
                         what_to_give());
}

}  // namespace closwright::importer
