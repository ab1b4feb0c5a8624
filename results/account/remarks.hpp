#pragma once

#include <string>
#include <vector>

#include "results/compare/comparison.hpp"

namespace twinbench {

// "same card as cuda:0", "no watchdog", "5.1% of 79.2 GiB tested" and the like.
std::vector<std::string> device_facts(const Comparison& comparison, std::size_t device);

// A line for each reason; reasons that differ only in their figures count as one.
std::vector<std::string> skip_lines(const Comparison& comparison);

// A line for each case of a soak: its errors per amount of work, and its speed over time.
std::vector<std::string> soak_lines(const Comparison& comparison);

}  // namespace twinbench
