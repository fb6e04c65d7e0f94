#include "workload/trace/chakra_ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace closwright::workload::trace {
namespace {

using formats::ChakraNode;

constexpr const char* supply_files =
    "Give each rank its file, or set 'replicate: true' and the traced run's 'gpus' to run one on all.";

std::size_t count_ranks(const formats::ChakraSet& set, const description::Trace& spec,
                        const JobBuilder& builder) {
  if (set.files.empty()) {
    builder.fail(spec.where, fmt::format("there is no trace at '{}'", spec.path.string()),
                 "Give a SimAI workload file, or the prefix or folder of Chakra's PREFIX.RANK.et files.");
  }
  const std::size_t gpus = builder.ranks.size();
  if (spec.replicate) return gpus;
  const std::size_t found = static_cast<std::size_t>(set.files.rbegin()->first) + 1;
  if (found > gpus) {
    builder.fail(spec.where,
                 fmt::format("{} is for rank {}, but the job has {}", set.name_of(found - 1), found - 1,
                             base::counted(std::ssize(builder.ranks), "GPU")),
                 "Give the job a GPU for each file.");
  }
  const std::size_t count = is_sized(builder) || found == 1 ? gpus : found;
  std::vector<std::string> missing;
  for (std::size_t rank = 0; rank < count; ++rank) {
    if (!set.files.contains(static_cast<int>(rank))) missing.push_back(set.name_of(rank));
  }
  if (missing.empty()) return count;
  builder.fail(spec.where,
               fmt::format("the job has {} ranks, but there is no {}", count, base::join(missing, "and", 4)),
               supply_files);
}

}  // namespace

ChakraRanks::ChakraRanks(const description::Trace& spec, const JobBuilder& builder)
    : set_(formats::find_chakra_set(spec.path)),
      replicate_(spec.replicate),
      size_(count_ranks(set_, spec, builder)) {
  double nodes = 0;
  for (const auto& [rank, path] : set_.files) {
    if (replicate_ && rank != set_.given) continue;
    const formats::ChakraTrace& trace = files_.emplace_back(formats::read_chakra(path));
    nodes += static_cast<double>(trace.nodes.size() * (replicate_ ? size_ : 1));
    builder.expect_operations(nodes, spec.where);
    recorded_.push_back(formats::groups_in(trace));
  }
  if (nodes == 0) throw base::InputError({files_.front().file}, "the trace has no node", "Convert it again.");
  if (spec.groups_file) given_ = formats::read_chakra_groups(*spec.groups_file);
  for (const auto& [name, ranks] : spec.groups) given_[name] = ranks;
}

std::string ChakraRanks::name(std::size_t rank, const ChakraNode& node) const {
  return fmt::format("node {} {} of {}{}", node.id, base::quote(node.name), of(rank).file,
                     replicate_ ? fmt::format(" as rank {}", rank) : "");
}

void ChakraRanks::fail(std::size_t rank, const ChakraNode& node, const std::string& cause,
                       const std::string& remedy) const {
  throw base::InputError({of(rank).file},
                         fmt::format("node {} {} {}", node.id, base::quote(node.name), cause), remedy);
}

std::size_t ChakraRanks::peer(std::size_t rank, const ChakraNode& node) const {
  const bool sends = node.type == ChakraNode::Type::send;
  const std::optional<std::int64_t> named = sends ? node.destination : node.source;
  if (!named || *named < 0)
    fail(rank, node, sends ? "has no comm_dst" : "has no comm_src", "Give it the rank at its other end.");
  auto other = static_cast<std::size_t>(*named);
  if (other >= size_) {
    fail(rank, node, fmt::format("names rank {}, but the job has {} ranks", other, size_),
         replicate_ ? "Give the job as many GPUs as the traced run had."
                    : "Add " + set_.name_of(other) + " and a GPU for it.");
  }
  if (replicate_) other = (other + rank + size_ - (static_cast<std::size_t>(set_.given) % size_)) % size_;
  if (other == rank)
    fail(rank, node, "names its own rank as the other end", "Check the numbers of the files.");
  return other;
}

std::vector<std::size_t> ChakraRanks::members(std::size_t rank, const ChakraNode& node) const {
  const formats::ChakraGroups& known = given_.contains(node.group) ? given_ : recorded_[file_index(rank)];
  const auto found = known.find(node.group);
  if (found == known.end() && !node.group.empty() && node.group != "0") {
    fail(rank, node,
         fmt::format("is in the process group {}, whose ranks are not known", base::quote(node.group)),
         "List them under 'trace.groups', or in 'trace.groups_file'.");
  }
  if (found != known.end() && !found->second.empty()) return {found->second.begin(), found->second.end()};
  std::vector<std::size_t> all(size_);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

void ChakraRanks::add_group(std::vector<std::size_t> ranks, std::size_t rank, const ChakraNode& node) {
  for (const std::size_t member : ranks) {
    if (member < size_ && group_of_[node.group].emplace(member, groups_.size()).second) continue;
    fail(rank, node,
         fmt::format("is in the process group {}, which has rank {} {}", base::quote(node.group), member,
                     member < size_ ? "twice" : fmt::format("in a job of {} ranks", size_)),
         "Correct the job's 'gpus', or the group under 'trace.groups'.");
  }
  groups_.push_back({node.group, std::move(ranks)});
}

std::size_t ChakraRanks::group(std::size_t rank, const ChakraNode& node) {
  const auto& by_rank = group_of_[node.group];
  if (!by_rank.contains(rank)) {
    std::vector<std::size_t> ranks = members(rank, node);
    if (replicate_) {
      // Ranks come in rising order, so the group's shape is moved to begin at the first that has none.
      const std::size_t lowest = std::ranges::min(ranks);
      for (std::size_t& member : ranks) member = member - lowest + rank;
    }
    add_group(std::move(ranks), rank, node);
  }
  if (by_rank.contains(rank)) return by_rank.at(rank);
  fail(rank, node,
       fmt::format("is in the process group {}, which lacks its rank {}", base::quote(node.group), rank),
       "Correct the group under 'trace.groups'.");
}

}  // namespace closwright::workload::trace
