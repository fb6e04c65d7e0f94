#pragma once

#include <filesystem>

#include "cli/command.hpp"

namespace closwright::server {
struct Options;
}

namespace closwright::cli {

/// Makes a server show an endless drill. What it needs on disk is removed with it.
class Demo {
 public:
  Demo(Arguments arguments, server::Options& options);

 private:
  struct Scratch {
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::filesystem::path path;
  };

  Scratch scratch_;
};

}  // namespace closwright::cli
