#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/intent.hpp"

namespace closwright::config {

struct File {
  std::string path;    ///< Below the target's folder.
  std::string device;  ///< The switch or server that it is for; empty for a file of the whole cluster.
  std::string content;
  bool executable = false;
};

/// A site's own config, to be kept.
struct Base {
  std::string file;
  std::string text;
};

/// What one target has written.
class Output {
 public:
  Output(const Intent& intent, std::string_view target) : intent_(&intent), target_(target) {}

  std::vector<File> files;

  /// Reports that this target cannot express a setting, once however many devices have it.
  /// `setting` completes "sonic cannot express ...", and `remedy` says what is written in its place or what
  /// to do.
  void cannot(const std::string& setting, const std::string& device, const std::string& remedy,
              base::Severity severity = base::Severity::warning);

  /// Findings with the same code and message become one, with the places of all.
  void report(base::Finding finding);

  /// What `config.base` names for this target and device. Throws InputError if it cannot be read.
  [[nodiscard]] std::optional<Base> base_of(const std::string& device) const;

  [[nodiscard]] std::string_view target() const { return target_; }
  [[nodiscard]] const base::Findings& findings() const { return findings_; }

 private:
  const Intent* intent_;
  std::string_view target_;
  base::Findings findings_;
  std::map<std::string, std::size_t> reported_;
};

/// One kind of output. To add one, write its file and add a line to targets.cpp.
struct Target {
  std::string_view name;
  std::string_view checked_by;  ///< The real program that has read its files in the tests; empty if none has.

  /// Whether it has anything to write for a fabric.
  bool (*suits)(const Fabric&) = nullptr;

  /// Writes for those of the intent's fabrics that it is given, which suit it.
  void (*write)(const Intent&, std::span<const Fabric* const>, Output&) = nullptr;

  /// What takes a running device from one of its files to the same file of another run: commands, or a patch.
  /// None, or no function, where the new file is simply put in place.
  std::optional<File> (*change)(const File& from, const File& to) = nullptr;

  /// How a new file, or what `change` made, is put to use. A sentence.
  std::string_view apply;

  /// For a switch dialect: what it calls each of a switch's ports, in their order.
  std::vector<std::string> (*port_names)(const Fabric&, const Switch&) = nullptr;
};

std::span<const Target> targets();

/// nullptr if there is none of that name.
const Target* find_target(std::string_view name);

inline bool is_routed(const Fabric& fabric) { return fabric.routed; }
inline bool is_infiniband(const Fabric& fabric) { return fabric.infiniband; }
inline bool is_any(const Fabric& /*fabric*/) { return true; }

}  // namespace closwright::config
