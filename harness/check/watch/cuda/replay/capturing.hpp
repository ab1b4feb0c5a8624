#pragma once

#include "harness/check/watch/cuda/functions.hpp"
#include "harness/check/watch/cuda/graphs.hpp"

// Takes captures of the launches that are chosen, and writes none of the program's memory.
namespace twinbench::watch {

// In the first callback of a call that launches. A capture is not whole before the second.
void begin_capture(const Call& call, CUstream stream, const Invocation& invocation);
void begin_capture(const Call& call, CUstream stream, const Graph& graph);
void end_capture(const Call& call);

// In both callbacks of any call that gives the device work.
void note_work();

}  // namespace twinbench::watch
