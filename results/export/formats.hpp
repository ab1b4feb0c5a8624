#pragma once

#include <map>
#include <string>

#include "results/compare/comparison.hpp"

namespace twinbench {

std::string render_bmf(const Comparison& comparison);
std::string render_csv(const Comparison& comparison);
std::string render_github(const Comparison& comparison);  // throws InputError if nothing passed
std::string render_junit(const Comparison& comparison);
std::string render_markdown(const Comparison& comparison);
std::string render_prometheus(const Comparison& comparison);

// By the names that --format takes.
const std::map<std::string, std::string (*)(const Comparison&)>& export_formats();

}  // namespace twinbench
