#include <cstdio>
#include <exception>
#include <new>

#include "base/error.hpp"
#include "cli/command.hpp"

int main(int argc, char** argv) {
  using namespace closwright::cli;
  const auto complain = [](const char* before, const char* what, const char* after, ExitStatus status) {
    static_cast<void>(std::fprintf(stderr, "%s%s%s\n", before, what, after));
    return status;
  };
  try {
    return run(argc, argv,
               {init_command(),   report_command(), plan_command(),    simulate_command(), compare_command(),
                advise_command(), drill_command(),  goodput_command(), tune_command(),     migrate_command(),
                config_command(), tenant_command(), inspect_command(), import_command(),   audit_command(),
                agent_command(),  probes_command(), serve_command(),   diagnose_command(), schema_command()});
  } catch (const closwright::base::InputError& error) {
    return complain("", error.what(), "", bad_input);
  } catch (const std::bad_alloc&) {
    return complain("closwright: ", "out of memory", "\n  Try a smaller cluster or fewer flows.", unfinished);
  } catch (const std::exception& error) {
    return complain("closwright: internal error: ", error.what(),
                    "\n  This is a fault in closwright. Please report it with the description.",
                    internal_error);
  }
}
