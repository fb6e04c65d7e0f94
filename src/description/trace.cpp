#include <array>

#include "description/declarations.hpp"

namespace closwright::description {
namespace {

/// A prefix names no file, so only the reader of traces can tell whether anything is there.
Type<std::filesystem::path> place_type() {
  return {[](const Value& value) {
            const std::filesystem::path path = value.reading.folder / value.scalar("the path of a trace");
            std::error_code ignored;
            return std::filesystem::is_regular_file(path, ignored) ? types::file().read(value) : path;
          },
          types::file().shape};
}

}  // namespace

Type<Trace> trace_type() {
  static constexpr std::array<std::string_view, 3> formats{"auto", "chakra", "simai"};
  const auto ranks = types::list(types::integer(0, base::limits::gpus - 1));
  return Record<Trace>()
      .short_form("path")
      .key("path", &Trace::path, place_type(), required(),
           "A SimAI workload file; or Chakra's PREFIX.RANK.et files, by prefix, folder or any one of them.")
      .key("format", &Trace::format, types::enumeration<Trace::Format>(formats), preset("auto"),
           "With `auto`, a file whose name does not end in .et is SimAI's.")
      .key("nccl", &Trace::nccl, nccl_type(), derived("NCCL's defaults"), "How its collectives are run.")
      .key("replicate", &Trace::replicate, types::boolean(), preset("false"),
           "For Chakra, whether one rank's file stands for every rank.")
      .key("control_dependencies", &Trace::control_dependencies, types::boolean(),
           derived("true, unless converted from PyTorch"), "For Chakra, whether nodes wait for them.")
      .key("groups", &Trace::groups, types::map("GROUP", types::name(), ranks), derived("the trace's own"),
           "For Chakra, the ranks of each process group.")
      .key("groups_file", &Trace::groups_file, types::file(), derived(),
           "The same as a JSON file, as ASTRA-sim takes it.")
      .type();
}

}  // namespace closwright::description
