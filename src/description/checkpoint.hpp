#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/units.hpp"
#include "description/model.hpp"

namespace closwright::description {

/// Traffic between a job's GPUs and storage servers. One of `size`, `size_per_gpu` and `model` is set.
struct Checkpoint {
  enum class Op : std::uint8_t { write, read, load };

  base::Location where;
  Op op = Op::write;
  std::optional<base::Bytes> size;
  std::optional<base::Bytes> size_per_gpu;
  std::optional<Model> model;
  double bytes_per_parameter = 0;
  std::optional<std::string> storage;
  std::optional<std::string> of;
  std::optional<base::Time> every;
  int repeat = 1;
};

}  // namespace closwright::description
