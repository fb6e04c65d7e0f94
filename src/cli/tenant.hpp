#pragma once

#include "cli/command.hpp"

/// The commands that follow `tenant`. tenant.cpp lists them.
namespace closwright::cli {

Command tenant_add_command();
Command tenant_grow_command();
Command tenant_shrink_command();
Command tenant_remove_command();
Command tenant_neighbours_command();
Command tenant_verify_command();

}  // namespace closwright::cli
