#pragma once

#include <utility>
#include <variant>
#include <vector>

#include "harness/check/watch/cuda/functions.hpp"
#include "harness/check/watch/cuda/transfers.hpp"

namespace twinbench::watch {

using GraphCopy = std::pair<CopyEnd, CopyEnd>;
using GraphNode = std::variant<Invocation, GraphCopy, CUDA_MEMSET_NODE_PARAMS>;

// As it was instantiated.
struct Graph {
  std::vector<GraphNode> nodes;  // each after those that it depends on
  bool involves_host = false;
  bool is_whole = true;  // it has no node of another kind, and was not changed
  bool has_branches = false;
};

}  // namespace twinbench::watch
