#include "cli/demo.hpp"

#include <cstdlib>

#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "monitor/drill/demo.hpp"
#include "monitor/wire.hpp"
#include "server/serve.hpp"
#include "server/state.hpp"

namespace closwright::cli {
namespace {

constexpr const char* demo_cluster = R"(name: A simulated cluster of 256 GPUs
servers:
  gpu: { model: dgx-h100, count: 32 }
fabrics:
  compute:
    switch: { ports: 32, speed: 400G, buffer: 16MB }
    topology: { kind: rail-optimized }
)";

struct Feed {
  explicit Feed(const Arguments& arguments)
      : project(arguments), demo(project.description, project.cluster, monitor::now()) {}

  Project project;
  monitor::drill::Demo demo;
};

}  // namespace

Demo::Scratch::Scratch() {
  std::error_code error;
  std::string name = (std::filesystem::temp_directory_path(error) / "closwright-demo-XXXXXX").string();
  if (error || mkdtemp(name.data()) == nullptr) {
    throw base::InputError({"--demo"}, "no temporary folder can be made",
                           "Set TMPDIR to one that can be written.");
  }
  path = name;
}

Demo::Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Demo::Demo(Arguments arguments, server::Options& options) {
  if (std::error_code ignored; std::filesystem::exists(arguments.db, ignored)) {
    throw base::InputError({arguments.db}, "it exists, and a demo needs a database of its own",
                           "Leave out --db, or name a new file.");
  }
  if (arguments.db.empty()) options.database = scratch_.path / "demo.db";
  if (arguments.file.empty()) {
    options.file = arguments.file = (scratch_.path / "demo.yaml").string();
    base::write_files({{options.file, demo_cluster}});
  }
  options.every = std::min<monitor::Millis>(options.every, 5000);
  options.feed = [feed = std::make_shared<Feed>(arguments)](server::State& state,
                                                            const std::atomic<bool>& stop) {
    while (!stop) {
      const std::optional<monitor::Batch> batch = feed->demo.next(monitor::now());
      if (!batch) return;
      state.ingest(*batch);
    }
  };
  tell("This is a demo: every sample, job and fault is simulated.");
}

}  // namespace closwright::cli
