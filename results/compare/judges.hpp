#pragma once

#include "results/compare/comparison.hpp"

// The steps of compare_runs. Each adds concerns and notes.
namespace twinbench {

// For each device of the comparison, the same one in the baseline, or null.
using Baselines = std::vector<const DeviceRuns*>;

void judge_answers(Comparison& comparison, const Baselines& baselines);
void judge_speeds(Comparison& comparison, const Baselines& baselines, double tolerance);

}  // namespace twinbench
