#include <gmock/gmock.h>

#include "results/judge/advice.hpp"
#include "results/judge/judgement.hpp"
#include "results/judge/steps.hpp"
#include "tests/results/sample_runs.hpp"

namespace twinbench::samples {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

RunResult run_with(const std::string& id, const CaseResult& result) {
  return run_of("h", id, {result});
}

TEST(Judge, EveryVerdictIsTheStatusOfItsName) {
  for (const std::string& name : spellings(CaseVerdict{})) {
    EXPECT_EQ(to_string(as_status(*from_spelling<CaseVerdict>(name))), name);
  }
  for (const std::string& name : spellings(RunVerdict{})) {
    EXPECT_EQ(to_string(as_status(*from_spelling<RunVerdict>(name))), name);
  }
}

TEST(Judge, EveryKindOfFaultHasAdvice) {
  for (const std::string& name : spellings(FindingKind{})) {
    if (name == "unknown" || name == "other-devices" || name == "gpu-driver") continue;
    EXPECT_NE(advised(*from_spelling<FindingKind>(name), "").next, "") << name;
  }
}

TEST(Judge, ACardStandsAsItsWorstViewAndComesFirst) {
  const std::vector<RunResult> runs = {run_with("cuda:0", passed_case("a", 1)),
                                       run_with("cuda:1", passed_case("a", 1)),
                                       run_with("opencl:1", wrong_case("a"))};
  const Judgement judgement = judge_runs(runs);
  EXPECT_THAT(judgement.statuses, ElementsAre(Status::pass, Status::pass, Status::fail));
  ASSERT_EQ(judgement.cards.size(), 2);
  EXPECT_THAT(judgement.cards[0].views, ElementsAre(1, 2));
  EXPECT_EQ(judgement.cards[0].status, Status::wrong);
  EXPECT_EQ(judgement.cards[1].status, Status::pass);
  EXPECT_EQ(judgement.conclusion, Conclusion::fail);
}

TEST(Judge, LackingResultsOutweighSlownessButNoFailure) {
  const std::vector<RunResult> slow = {run_with("cuda:0", passed_case("a", 1)),
                                       run_with("cuda:1", passed_case("a", 2))};
  const std::vector<RunResult> failed = {run_with("cuda:0", wrong_case("a"))};
  EXPECT_EQ(judge_runs(slow).conclusion, Conclusion::slow);
  EXPECT_EQ(judge_runs(slow, {.gaps = {"x"}}).conclusion, Conclusion::incomplete);
  EXPECT_EQ(judge_runs(slow, {.expected_hosts = {"x"}}).conclusion, Conclusion::incomplete);
  EXPECT_EQ(judge_runs(failed, {.gaps = {"x"}}).conclusion, Conclusion::fail);
}

TEST(Judge, SortsHostsByTheirNumbers) {
  std::vector<RunResult> runs;
  for (const char* host : {"n10", "n9b", "m11", "n9"})
    runs.push_back(run_of(host, "cuda:0", {passed_case("a", 1)}));
  EXPECT_THAT(judge_runs(runs).standings.at(Status::pass),
              ElementsAre("m11 cuda:0", "n9 cuda:0", "n9b cuda:0", "n10 cuda:0"));
}

TEST(ConcludeRun, AFailureStandsHoweverTheRunEnded) {
  for (const auto& [end, unless_failed] : std::map<RunEnd, int>{{RunEnd::finished, 0},
                                                                {RunEnd::interrupted, 130},
                                                                {RunEnd::bad_input, 2},
                                                                {RunEnd::bad_environment, 3}}) {
    std::vector<RunResult> runs = {run_with("cuda:0", passed_case("a", 1))};
    std::vector<std::string> gaps;
    EXPECT_EQ(conclude_run(runs, {end}, gaps), unless_failed);
    runs.push_back(run_with("cuda:1", wrong_case("a")));
    runs[1].verdict = RunVerdict::incomplete;
    EXPECT_EQ(conclude_run(runs, {end}, gaps), 1);
    EXPECT_EQ(runs[1].verdict, RunVerdict::fail);
    EXPECT_EQ(runs[1].cases[0].findings.back().kind, FindingKind::other_devices);
  }
}

TEST(ConcludeRun, DevicesThatPassWithDifferentAnswersFailTheRun) {
  std::vector<RunResult> runs = {run_with("cuda:0", passed_case("a", 1)),
                                 run_with("cuda:1", passed_case("a", 5))};
  std::vector<std::string> gaps;
  EXPECT_EQ(conclude_run(runs, {}, gaps), 0);  // speed never fails one
  runs[1].cases[0].answer["best_cost"] = 3324;
  EXPECT_EQ(conclude_run(runs, {}, gaps), 1);
  EXPECT_EQ(conclude_run(runs, {RunEnd::interrupted}, gaps), 1);
  runs[1].cases[0].input = "another";
  EXPECT_EQ(conclude_run(runs, {}, gaps), 0);
}

TEST(ConcludeRun, AnUntestedDeviceCountsIfItWasWanted) {
  const auto gap_of = [](std::vector<RunResult> runs, const RunFacts& facts) {
    std::vector<std::string> gaps;
    const ExitCode code = conclude_run(runs, facts, gaps);
    EXPECT_EQ(code, gaps.empty() ? 0 : 3);
    return gaps.empty() ? "" : gaps[0];
  };
  const RunResult good = run_with("cuda:0", passed_case("a", 1));
  const RunResult busy = run_with("cuda:1", skipped_case("a", "busy"));
  EXPECT_EQ(gap_of({good, busy}, {.expected_gpus = 1}), "");
  EXPECT_THAT(gap_of({good, busy}, {.expected_gpus = 2}), HasSubstr("a card that was expected"));
  EXPECT_THAT(gap_of({good, busy}, {.named_devices = {"cuda:1"}}), HasSubstr("cuda:1 was asked"));
  EXPECT_THAT(gap_of({busy}, {}), HasSubstr("on any device"));
}

}  // namespace
}  // namespace twinbench::samples
