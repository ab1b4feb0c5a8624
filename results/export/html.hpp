#pragma once

#include <string>

#include "results/compare/comparison.hpp"

namespace twinbench {

// One self-contained page, with no script and no request to the network.
std::string render_html(const Comparison& comparison);

}  // namespace twinbench
