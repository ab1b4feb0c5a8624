#include <gmock/gmock.h>

#include <random>

#include "platform/files.hpp"
#include "results/export/formats.hpp"
#include "results/json/json.hpp"
#include "results/json/load.hpp"
#include "results/judge/judgement.hpp"
#include "results/report/words.hpp"
#include "tests/results/sample_runs.hpp"

namespace twinbench::samples {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

RunResult timed_run(const std::string& host, double seconds, double scatter = 0.001) {
  return run_of(host, "cuda:0", {passed_case("a", seconds, scatter)});
}

// Each as "kind host".
std::vector<std::string> concerns_in(const std::vector<RunResult>& runs,
                                     const JudgeOptions& options = {}) {
  std::vector<std::string> found;
  for (const Concern& concern : judge_runs(runs, options).concerns) {
    found.push_back(to_string(concern.kind()) + ' ' + concern.host);
  }
  return found;
}

void expect_only_a_note(const std::vector<RunResult>& runs, const std::string& note) {
  const Judgement judgement = judge_runs(runs);
  EXPECT_EQ(judgement.exit_status, 0) << note;
  EXPECT_THAT(judgement.notes, Contains(HasSubstr(note)));
}

TEST(Compare, NoRunThatProvedNothingPasses) {
  std::vector<RunResult> runs(6, timed_run("h", 1));
  runs[0].verdict = RunVerdict::incomplete;
  runs[1].finished.reset();
  runs[2].verdict = RunVerdict::fail;
  runs[3].cases.clear();
  runs[4].cases.push_back(wrong_case("b"));  // though the file says "pass"
  runs[5] = run_of("h", "cuda:0", {skipped_case("a", "the card is busy")});
  for (const RunResult& run : runs) EXPECT_THAT(concerns_in({run}), ElementsAre("failed h"));
}

TEST(Compare, ExitsWith1ForAFindingAnd2ForAGap) {
  const std::vector<RunResult> none, good = {timed_run("h", 1)},
                                     bad = {run_of("h", "cuda:0", {wrong_case("a")})};
  EXPECT_EQ(judge_runs(good).exit_status, 0);
  EXPECT_EQ(judge_runs(none).exit_status, 2);
  EXPECT_EQ(judge_runs(good, {.gaps = {"x"}}).exit_status, 2);
  EXPECT_EQ(judge_runs(bad, {.gaps = {"x"}}).exit_status, 1);
}

TEST(Compare, JudgesTheLatestRunOfACardWhereverItIs) {
  const RunResult failed = run_of("old", "cuda:0", {wrong_case("a")});
  RunResult moved = timed_run("new", 1);
  moved.device.uuid = failed.device.uuid;
  expect_only_a_note({on_day(moved, 11), failed}, "An earlier one failed");
  EXPECT_THAT(concerns_in({failed, on_day(moved, 9)}), ElementsAre("failed old"));
  // In two places at once, it is two cards whose driver gives them one UUID.
  moved.started = "2026-01-10T12:00:30Z";
  EXPECT_THAT(concerns_in({failed, moved}), ElementsAre("failed old"));
}

TEST(Compare, AUuidMadeFromTheSlotOrModelHidesNoFailure) {
  std::vector<RunResult> runs = {run_of("a", "opencl:0", {wrong_case("a")}),
                                 on_day(run_of("b", "opencl:0", {passed_case("a", 1)}), 11)};
  for (RunResult& run : runs) {
    run.device.uuid = "00000000-0300-0000-0000-000000000000";
    run.device.pci = "0000:03:00.0";
  }
  EXPECT_THAT(concerns_in(runs), ElementsAre("failed a"));
  runs[1].device.pci.reset();
  EXPECT_THAT(concerns_in(runs), ElementsAre("failed a"));
}

TEST(Compare, AReplacedCardsFindingNamesItsUuid) {
  std::vector<RunResult> runs = {run_of("h", "cuda:0", {wrong_case("a")}),
                                 on_day(timed_run("h", 1), 15)};
  runs[0].device.uuid = "GPU-old";
  const Json findings = findings_json(judge_runs(runs)).at("findings");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].at("uuid"), "GPU-old");
}

TEST(Compare, AHostThatLostACardIsNotSaidToBeSilent) {
  std::vector<RunResult> runs = {timed_run("h", 1)};
  runs[0].findings = {{FindingKind::gpu_driver, "one"}, {FindingKind::gpu_driver, "two"}};
  const Headline headline = headline_of(judge_runs(runs, {.expected_hosts = {"h", "silent"}}));
  EXPECT_EQ(headline.word, "INCOMPLETE");
  EXPECT_THAT(headline.sentences,
              testing::StartsWith("h lost a card or its driver. silent never reported."));
}

TEST(Compare, ABusyHostMakesNoneOfItsCpuDevicesSlow) {
  const auto pair_of = [](double first, double second) {
    std::vector<RunResult> runs = {run_of("h", "opencl:0", {passed_case("a", first)}),
                                   run_of("h", "opencl:1", {passed_case("a", second)})};
    for (RunResult& run : runs) {
      run.device.type = "cpu";
      run.device.uuid.reset();
    }
    return runs;
  };
  expect_only_a_note(pair_of(0.003, 0.012), "one processor");
  expect_only_a_note(pair_of(0.1, 0.18), "one processor");
  EXPECT_THAT(concerns_in(pair_of(0.1, 0.3)), ElementsAre("slow h"));

  auto starved = pair_of(0.1, 0.3);
  starved[1].cases[0].details[kStarvedKey] = 0.15;
  expect_only_a_note(starved, "other work");
  starved[1].cases[0].details[kStarvedKey] = 0.05;
  EXPECT_THAT(concerns_in(starved), ElementsAre("slow h"));

  auto slow_in_one_of_three = pair_of(0.1, 0.3);
  for (RunResult& run : slow_in_one_of_three) {
    for (const char* name : {"second", "third"}) run.cases.push_back(passed_case(name, 0.1));
  }
  expect_only_a_note(slow_in_one_of_three, "one processor");
}

TEST(Compare, ARunOfTheSameSecondHidesNoFailure) {
  const RunResult failed = run_of("h", "cuda:0", {wrong_case("a")});
  EXPECT_THAT(concerns_in({failed, timed_run("h", 1)}), ElementsAre("failed h"));
  EXPECT_THAT(concerns_in({timed_run("h", 1), failed}), ElementsAre("failed h"));
}

TEST(Compare, BlamesTheMinorityForAnotherAnswer) {
  std::vector<RunResult> runs = {timed_run("a", 1), timed_run("b", 1), timed_run("c", 1)};
  runs[0].cases[0].answer["wrong"] = 7;
  runs[0].cases[0].revision = 2;
  EXPECT_THAT(concerns_in(runs), ElementsAre("differs a"));
  EXPECT_THAT(judge_runs(runs).concerns[0].message, HasSubstr("wrong is 7, not 0"));
  EXPECT_THAT(concerns_in({runs[0], runs[1]}), ElementsAre("differs a", "differs b"));
  EXPECT_THAT(concerns_in({runs[0]}, {.baseline = {timed_run("a", 1)}}), ElementsAre("differs a"));
}

TEST(Compare, ComparesOnlyLikeWithLike) {
  const RunResult fast = timed_run("fast", 1);
  std::vector<RunResult> slow(5, timed_run("slow", 2));
  slow[0].cases[0].input = "another";
  slow[0].cases[0].answer["wrong"] = 7;
  expect_only_a_note({fast, slow[0]}, "different inputs");
  slow[1].cases[0].revision = 2;
  expect_only_a_note({fast, slow[1]}, "different revisions");
  slow[2].mode = "together";
  expect_only_a_note({fast, slow[2]}, "or modes");
  slow[3].device.name = "Model Y";
  slow[4].device.backend = "opencl";
  EXPECT_THAT(concerns_in({fast, slow[3], slow[4]}), IsEmpty());
}

TEST(Compare, SetsSpeedsSideBySidePerUnitOfWork) {
  const auto sized = [](const std::string& host, double seconds, double work) {
    RunResult run = timed_run(host, seconds);
    run.cases[0].work = work;
    run.cases[0].rate = work / seconds;
    return run;
  };
  EXPECT_THAT(concerns_in({sized("a", 1, 1e9), sized("b", 3, 3e9)}), IsEmpty());
  EXPECT_THAT(concerns_in({sized("a", 1, 1e9), sized("b", 0.6, 0.5e9)}), ElementsAre("slow b"));
  const JudgeOptions before{.baseline = {sized("a", 1, 1e9)}};
  EXPECT_THAT(concerns_in({sized("a", 3, 3e9)}, before), IsEmpty());
  EXPECT_THAT(concerns_in({sized("a", 0.6, 0.5e9)}, before), ElementsAre("regressed a"));
}

TEST(Compare, KeepsTheWholeNameOfOurOwnImplementations) {
  std::vector<RunResult> runs = {timed_run("a", 1), timed_run("b", 2)};
  runs[0].cases[0].details[kImplementationKey] = "twinbench, wgmma";
  runs[1].cases[0].details[kImplementationKey] = "twinbench, tensor cores";
  EXPECT_THAT(concerns_in(runs), IsEmpty());
  EXPECT_EQ(conditions_of(runs[1], runs[1].cases[0]).implementation, "twinbench, tensor cores");
}

TEST(Compare, KeepsImplementationsApartButNotTheirVersions) {
  std::vector<RunResult> runs = {run_of("0", "cuda:0", {skipped_case("a", "unsupported")}),
                                 timed_run("a", 1), timed_run("b", 2)};
  runs[1].cases[0].details[kImplementationKey] = "cuBLASLt 13.0.2";
  runs[2].cases[0].details[kImplementationKey] = "twinbench";
  EXPECT_THAT(concerns_in(runs), ElementsAre("failed 0"));
  EXPECT_EQ(judge_runs(runs).rows.size(), 2);
  EXPECT_THAT(judge_runs(runs).notes, Contains(HasSubstr("different implementations")));
  runs[2].cases[0].details[kImplementationKey] = "cuBLASLt 12.4.5";
  ASSERT_THAT(concerns_in(runs), ElementsAre("failed 0", "slow b"));
  EXPECT_THAT(judge_runs(runs).concerns[1].message,
              HasSubstr("implementation cuBLASLt 12.4.5 against cuBLASLt 13.0.2"));
}

TEST(Compare, FindsTheSlowerOfTwoTwinsAndWhatDiffers) {
  std::vector<RunResult> runs = {timed_run("a", 1), timed_run("b", 1.2)};
  runs[0].telemetry.emplace().pcie_width = 16;
  runs[1].telemetry.emplace().pcie_width = 4;
  runs[1].device.driver = "535.2";
  ASSERT_THAT(concerns_in(runs), ElementsAre("slow b"));
  EXPECT_EQ(judge_runs(runs).concerns[0].message,
            "Takes 20% longer than its twin a cuda:0: 833 MB/s against 1.00 GB/s. What differs: "
            "PCIe width 4 lanes against 16 lanes; driver 535.2 against 580.1.");
  EXPECT_THAT(concerns_in(runs, {.tolerance = 0.25}), IsEmpty());
}

TEST(Compare, WeakEvidenceIsInconclusive) {
  RunResult slow = timed_run("b", 1.5);
  slow.cases[0].seconds.resize(2);
  expect_only_a_note({timed_run("a", 1), slow}, "too few");
  slow.cases[0].seconds = {0.9, 1.5, 1.501};
  expect_only_a_note({timed_run("a", 1), slow}, "noise");
  expect_only_a_note({timed_run("a", 1, 0.1), timed_run("b", 1.3, 0.1)}, "noise");
  expect_only_a_note({timed_run("a", 4e-6), timed_run("b", 8e-6)}, "launch latency");
  slow = timed_run("b", 2e-4);
  slow.cases[0].launch_bound = true;
  expect_only_a_note({timed_run("a", 1e-4), slow}, "launch latency");
}

TEST(Compare, SlowLaunchesExcuseNoDevice) {
  RunResult slow = timed_run("b", 0.05);
  slow.cases[0].launch_bound = true;
  EXPECT_THAT(concerns_in({timed_run("a", 1e-3), slow}), ElementsAre("slow b"));
}

TEST(Compare, HalfAFleetMayBeSlow) {
  std::vector<RunResult> runs;
  for (int node = 0; node < 10; ++node)
    runs.push_back(timed_run(std::to_string(node), 1 + node % 2));
  EXPECT_THAT(concerns_in(runs), ElementsAre("slow 1", "slow 3", "slow 5", "slow 7", "slow 9"));
}

TEST(Compare, MostOfAFleetMayBeSlowButOneOverclockedCardBlamesNone) {
  std::vector<RunResult> runs = {timed_run("a", 1)};
  for (const char* host : {"x", "y", "z"}) {
    runs.push_back(timed_run(host, 2));
    runs.back().device.driver = "590.0";
  }
  EXPECT_THAT(concerns_in(runs), ElementsAre("slow x", "slow y", "slow z"));
  EXPECT_THAT(concerns_in({timed_run("a", 1.6), runs[1], runs[2], runs[3]}), IsEmpty());
  runs.push_back(timed_run("b", 1));
  ASSERT_THAT(concerns_in(runs), ElementsAre("slow x", "slow y", "slow z"));
  EXPECT_THAT(judge_runs(runs).concerns[0].message, HasSubstr("driver 590.0 against 580.1"));
}

TEST(Compare, FindsOnlyTheSlowAmongTenThousandNoisyTwins) {
  std::mt19937_64 generator(1);
  std::normal_distribution<double> noise(1, 0.02);
  std::vector<RunResult> runs;
  for (int node = 0; node < 10000; ++node) {
    runs.push_back(
        timed_run(std::to_string(node), noise(generator) * (node % 4000 == 7 ? 1.2 : 1)));
    for (double& sample : runs.back().cases[0].seconds) sample *= noise(generator);
  }
  EXPECT_THAT(concerns_in(runs), ElementsAre("slow 7", "slow 4007", "slow 8007"));
}

TEST(Compare, FindsWhatRegressedOrWentMissing) {
  JudgeOptions options{.baseline = {timed_run("a", 1), timed_run("b", 1)},
                       .expected_hosts = {"a", "c"}};
  EXPECT_THAT(concerns_in({timed_run("a", 1.2)}, options),
              ElementsAre("missing b", "missing c", "regressed a"));
  options = {.baseline = {timed_run("a", 1)}};
  EXPECT_THAT(concerns_in({timed_run("a", 0.5)}, options), IsEmpty());
  options.baseline[0].cases[0].revision = 0;
  EXPECT_THAT(concerns_in({timed_run("a", 2)}, options), IsEmpty());
}

TEST(Load, ReadsEachFileOnceAndNamesWhatItCannot) {
  const platform::ScratchFolder scratch;
  const std::filesystem::path& top = scratch.path();
  std::filesystem::create_directories(top / "empty");
  std::filesystem::create_directory_symlink(top, top / "empty/loop");
  std::filesystem::create_symlink(top / "nowhere", top / "gone");
  const std::string text = serialize(timed_run("a", 1));
  platform::replace_file(top / "a.JSON", text);
  platform::replace_file(top / "cut.json", text.substr(0, 100));
  platform::replace_file(top / "report.html", "<p>");
  platform::replace_file(top / "huge.json", "");
  std::filesystem::resize_file(top / "huge.json", kMaxResultBytes + 1);
  std::vector<std::string> gaps;
  EXPECT_EQ(load_results({top, top / "a.JSON", top / "empty"}, gaps).size(), 1);
  EXPECT_THAT(gaps,
              ElementsAre(HasSubstr("gone: is a symbolic link"), HasSubstr("empty: holds no .json"),
                          HasSubstr("cut.json: is truncated"), HasSubstr("huge.json: is larger")));
}

}  // namespace
}  // namespace twinbench::samples
