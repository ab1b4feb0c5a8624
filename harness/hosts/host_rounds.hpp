#pragma once

#include "harness/hosts/notice_board.hpp"
#include "harness/supervisor/schedule.hpp"

namespace twinbench {

// Runs the case with one other host after another, and then, if all of that passed everywhere, with
// all at once. `party` is this host's cards, which may be none. Returns what kept it from passing,
// short of a failure.
std::vector<std::string> test_hosts(NoticeBoard& board, const PlannedCase& planned,
                                    const PeerGroup& party, DeviceSession& any);

}  // namespace twinbench
