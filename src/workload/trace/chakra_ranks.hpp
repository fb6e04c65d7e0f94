#pragma once

#include <map>
#include <unordered_map>

#include "formats/chakra_set.hpp"
#include "workload/trace/replay.hpp"

namespace closwright::workload::trace {

/// The trace of each rank of a job, and the process groups among them.
class ChakraRanks {
 public:
  struct Group {
    std::string name;
    std::vector<std::size_t> ranks;
  };

  ChakraRanks(const description::Trace& spec, const JobBuilder& builder);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::vector<formats::ChakraTrace>& files() const { return files_; }
  [[nodiscard]] std::size_t file_index(std::size_t rank) const { return replicate_ ? 0 : rank; }
  [[nodiscard]] const formats::ChakraTrace& of(std::size_t rank) const { return files_[file_index(rank)]; }
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

  /// The other end of a send or a receive.
  [[nodiscard]] std::size_t peer(std::size_t rank, const formats::ChakraNode& node) const;

  /// The group of a collective, as an index into groups().
  std::size_t group(std::size_t rank, const formats::ChakraNode& node);

  /// "node 7 'name' of t.0.et".
  [[nodiscard]] std::string name(std::size_t rank, const formats::ChakraNode& node) const;

  [[noreturn]] void fail(std::size_t rank, const formats::ChakraNode& node, const std::string& cause,
                         const std::string& remedy) const;

 private:
  [[nodiscard]] std::vector<std::size_t> members(std::size_t rank, const formats::ChakraNode& node) const;
  void add_group(std::vector<std::size_t> ranks, std::size_t rank, const formats::ChakraNode& node);

  formats::ChakraSet set_;
  bool replicate_;
  std::size_t size_;
  std::vector<formats::ChakraTrace> files_;
  formats::ChakraGroups given_;
  std::vector<formats::ChakraGroups> recorded_;  ///< By file.
  std::vector<Group> groups_;
  std::map<std::string, std::unordered_map<std::size_t, std::size_t>> group_of_;  ///< By name, then rank.
};

}  // namespace closwright::workload::trace
