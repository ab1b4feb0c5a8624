// Graphs. Each launch of one counts as those of its nodes, one after the other.

#include "harness/check/watch/cuda/graphs.hpp"

#include <iterator>
#include <map>
#include <mutex>
#include <set>
#include <variant>
#include <vector>

#include "harness/check/watch/cuda/memory.hpp"
#include "harness/check/watch/cuda/replay/capturing.hpp"
#include "harness/check/watch/cuda/streams.hpp"
#include "platform/names.hpp"

namespace twinbench::watch {
namespace {

struct Graphs {
  std::mutex mutex;
  std::map<CUgraphExec, std::shared_ptr<const Graph>> all;
};

Graphs& graphs() {
  static auto* const kGraphs = new Graphs;
  return *kGraphs;
}

std::shared_ptr<const Graph> graph_of(CUgraphExec runnable) {
  const std::lock_guard lock(graphs().mutex);
  const auto found = graphs().all.find(runnable);
  return found == graphs().all.end() ? std::make_shared<Graph>(Graph{.is_whole = false})
                                     : found->second;
}

void keep_graph(CUgraphExec runnable, Graph graph) {
  const std::lock_guard lock(graphs().mutex);
  graphs().all[runnable] = std::make_shared<Graph>(std::move(graph));
}

bool add_kernel(Graph& graph, CUgraphNode node) {
  CUDA_KERNEL_NODE_PARAMS asked{};
  const auto name_of = reinterpret_cast<CUresult (*)(const char**, CUfunction)>(
      platform::guest_symbol(platform::kCudaLibrary, "cuFuncGetName"));
  const char* symbol = nullptr;
  if (name_of == nullptr ||
      TWINBENCH_CU(cuGraphKernelNodeGetParams)(node, &asked) != CUDA_SUCCESS ||
      name_of(&symbol, asked.func) != CUDA_SUCCESS)
    return false;
  Invocation invocation =
      invocation_of(asked.func, symbol,
                    {asked.gridDimX, asked.gridDimY, asked.gridDimZ, asked.blockDimX,
                     asked.blockDimY, asked.blockDimZ, asked.sharedMemBytes},
                    asked.kernelParams, asked.extra);
  for (const auto id : {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}) {
    CUlaunchAttribute attribute{id};
    if (TWINBENCH_CU(cuGraphKernelNodeGetAttribute)(node, id, &attribute.value) == CUDA_SUCCESS)
      invocation.take(attribute);
  }
  graph.nodes.emplace_back(std::move(invocation));
  return true;
}

bool add_copy(Graph& graph, CUgraphNode node) {
  CUDA_MEMCPY3D asked{.srcMemoryType = CU_MEMORYTYPE_HOST, .dstMemoryType = CU_MEMORYTYPE_HOST};
  if (TWINBENCH_CU(cuGraphMemcpyNodeGetParams)(node, &asked) != CUDA_SUCCESS ||
      asked.Depth + asked.srcZ + asked.dstZ != 1 || asked.srcMemoryType == CU_MEMORYTYPE_ARRAY ||
      asked.dstMemoryType == CU_MEMORYTYPE_ARRAY)
    return false;
  const GraphCopy copy = ends_of(asked);
  graph.involves_host |= !copy.first.on_device || !copy.second.on_device;
  graph.nodes.emplace_back(copy);
  return true;
}

// Drivers before 545 do not tell, and their nodes stay in the order of their making.
std::vector<CUgraphNode> dependencies_of(CUgraphNode node) {
  static const auto kAsk =
      reinterpret_cast<CUresult (*)(CUgraphNode, CUgraphNode*, std::uint64_t*, std::size_t*)>(
          platform::guest_symbol(platform::kCudaLibrary, "cuGraphNodeGetDependencies_v2"));
  std::size_t count = 0;
  if (kAsk != nullptr) kAsk(node, nullptr, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  std::vector<std::uint64_t> edges(count);
  if (count > 0) kAsk(node, nodes.data(), edges.data(), &count);
  return nodes;
}

std::vector<CUgraphNode> nodes_in_order(Graph& graph, CUgraph from) {
  std::size_t count = 0;
  TWINBENCH_CU(cuGraphGetNodes)(from, nullptr, &count);
  std::vector<CUgraphNode> left(count), ordered;
  if (count > 0) TWINBENCH_CU(cuGraphGetNodes)(from, left.data(), &count);
  std::ranges::reverse(left);
  for (std::set<CUgraphNode> placed; !left.empty();) {
    CUgraphNode node = left.back();
    const std::vector<CUgraphNode> before = dependencies_of(node);
    const auto open = std::ranges::find_if(before, [&](auto one) { return !placed.contains(one); });
    if (open != before.end() && *open != nullptr) {
      left.push_back(*open);
      continue;
    }
    left.pop_back();
    if (!placed.insert(node).second) continue;
    graph.has_branches |= !ordered.empty() && std::ranges::count(before, ordered.back()) == 0;
    ordered.push_back(node);
  }
  return ordered;
}

void add_nodes(Graph& graph, CUgraph from) {
  for (CUgraphNode node : nodes_in_order(graph, from)) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_HOST;
    TWINBENCH_CU(cuGraphNodeGetType)(node, &type);
    CUDA_MEMSET_NODE_PARAMS set{};
    CUgraph child = nullptr;
    if (type == CU_GRAPH_NODE_TYPE_MEMSET &&
        TWINBENCH_CU(cuGraphMemsetNodeGetParams)(node, &set) == CUDA_SUCCESS) {
      graph.nodes.emplace_back(set);
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
               TWINBENCH_CU(cuGraphChildGraphNodeGetGraph)(node, &child) == CUDA_SUCCESS) {
      add_nodes(graph, child);
    } else {
      graph.is_whole &= type == CU_GRAPH_NODE_TYPE_KERNEL   ? add_kernel(graph, node)
                        : type == CU_GRAPH_NODE_TYPE_MEMCPY ? add_copy(graph, node)
                                                            : type == CU_GRAPH_NODE_TYPE_EMPTY;
    }
  }
}

void read_graph(CUgraphExec runnable, CUgraph from) {
  Graph graph;
  add_nodes(graph, from);
  keep_graph(runnable, std::move(graph));
}

void count_nodes(const Graph& graph, const Call& call, CUstream stream) {
  for (const auto& node : graph.nodes) {
    if (const auto* invocation = std::get_if<Invocation>(&node)) {
      Launch launch = describe_launch(*invocation, call.context);
      launching(launch);
      launched(launch);
      expect_results(launch, stream);
    } else if (const auto* copy = std::get_if<GraphCopy>(&node)) {
      note_copy(copy->first, copy->second, stream);
    } else if (const auto* set = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&node)) {
      filled(CopyEnd{set->dst, true, {set->width * set->elementSize, set->height, 1, set->pitch}}
                 .region()
                 .span(),
             {reinterpret_cast<const char*>(&set->value), set->elementSize});
    }
  }
}

}  // namespace

void on_instantiate_graph(const Call& call) {
  struct Instantiate {
    CUgraphExec* runnable;
    CUgraph graph;
  };
  if (call.succeeded()) read_graph(*call.as<Instantiate>().runnable, call.as<Instantiate>().graph);
}

void on_change_graph(const Call& call) {
  struct Update {
    CUgraphExec runnable;
    CUgraph graph;
  };
  if (!call.succeeded()) return;
  const auto& update = call.as<Update>();
  if (call.plain_name() == "cuGraphExecUpdate") return read_graph(update.runnable, update.graph);
  // Its copies may now go elsewhere.
  Graph rest{.is_whole = false};
  if (call.plain_name() != "cuGraphExecDestroy") {
    std::ranges::copy_if(graph_of(update.runnable)->nodes, std::back_inserter(rest.nodes),
                         [](const auto& node) { return std::holds_alternative<Invocation>(node); });
  }
  keep_graph(update.runnable, std::move(rest));
}

void on_launch_graph(const Call& call) {
  struct LaunchGraph {
    CUgraphExec runnable;
    CUstream stream;
  };
  const auto graph = graph_of(call.as<LaunchGraph>().runnable);
  CUstream stream = call.resolved(call.as<LaunchGraph>().stream);
  if (takes_captures()) {
    if (call.returned) return end_capture(call);
    if (!is_capturing()) begin_capture(call, stream, *graph);
    return;
  }
  if (!graph->is_whole) order_everything("cuGraphLaunch");
  take_turn(call, stream, [&] {
    Command command{"cuGraphLaunch"};
    for (const auto& node : graph->nodes) {
      const auto* copy = std::get_if<GraphCopy>(&node);
      if (copy != nullptr && graph->is_whole && copy->second.is_pinned())
        command.target = copy->second.region();
    }
    return command;
  });
  if (!call.returned || note_fault(call.status) || !call.succeeded() || is_capturing()) return;
  report(Gap::graphs);
  note_untimed_work();
  if (graph->involves_host && !finish_stream(stream)) return;
  if (!graph->is_whole) obscure_all(Gap::graphs);
  count_nodes(*graph, call, stream);
}

}  // namespace twinbench::watch
