#pragma once

#include "config/target.hpp"

/// Files that stand a planned fabric up in an emulator.
namespace closwright::config::labs {

Target ibsim_target();
Target containerlab_target();

}  // namespace closwright::config::labs
