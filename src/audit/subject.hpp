#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "audit/names.hpp"
#include "formats/observed/observation.hpp"

namespace closwright::description {
struct Description;
}
namespace closwright::plan {
struct Plan;
}

namespace closwright::audit {

/// One observation's records, with the device that it was taken on.
template <class T>
struct Seen {
  const formats::Observation* observation = nullptr;
  const T* content = nullptr;
  Device device;
};

/// What is audited. It points to the description, cluster and plan that it is given.
class Subject {
 public:
  explicit Subject(formats::Observations observed, const description::Description* described = nullptr,
                   const cluster::Cluster* built = nullptr, const plan::Plan* planned = nullptr);

  formats::Observations observations;
  const description::Description* description;  ///< These three are null without a description.
  const cluster::Cluster* cluster;
  const plan::Plan* plan;

  /// Made at the first call. Null without a description, or if no configs can be made from it.
  [[nodiscard]] const config::Intent* intent() const;

  /// In that last case, why not. Empty until `intent` has been called.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

  [[nodiscard]] const Names& names() const;

  /// By its content or prompt; or else by the name of its file or of a folder above it. If the description
  /// has none of those, or there is none, the name is a guess that is the same for all of a device's files.
  [[nodiscard]] Device device_of(const formats::Observation& observation) const;

  /// The observations that hold a T. They then count as used.
  template <class T>
  [[nodiscard]] std::vector<Seen<T>> all() const {
    std::vector<Seen<T>> found;
    for (const formats::Observation& observation : observations.all) {
      if (const T* content = observation.as<T>()) {
        found.push_back({&observation, content, device_of(observation)});
        use(observation);
      }
    }
    return found;
  }

  void use(const formats::Observation& observation) const { used_[index_of(observation)] = true; }
  [[nodiscard]] bool used(const formats::Observation& observation) const {
    return used_[index_of(observation)];
  }

 private:
  [[nodiscard]] std::size_t index_of(const formats::Observation& observation) const {
    return static_cast<std::size_t>(&observation - observations.all.data());
  }

  mutable std::optional<std::shared_ptr<const config::Intent>> intent_;
  mutable std::string refusal_;
  mutable std::optional<Names> names_;
  mutable std::vector<bool> used_;
};

}  // namespace closwright::audit
