#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "description/shape.hpp"

namespace closwright::cli {

Command schema_command() {
  return {"schema",
          "Print the JSON Schema of a description, for editors",
          "closwright schema > closwright.schema.json",
          {{"--markdown", &Arguments::markdown, "Print the reference of keys instead"}},
          [](const Arguments& arguments) {
            print(arguments.markdown && !arguments.json ? description::key_reference()
                                                        : description::json_schema());
            return done;
          }};
}

}  // namespace closwright::cli
