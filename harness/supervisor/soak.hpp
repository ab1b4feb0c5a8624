#pragma once

#include "harness/supervisor/ladder.hpp"

namespace twinbench {

// Folds one more round of a case into its total. The total keeps the first round's samples and
// the first failure's findings, and its size is bounded however many rounds follow.
void add_round(CaseResult& total, const CaseReport& round, double elapsed_seconds);

// Loops the cases, with new data in each round, for this long and at least once.
void soak(DeviceSession& session, const CaseList& cases, double seconds);

}  // namespace twinbench
