#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "results/report/words.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

std::string sentence_on(Status status, const std::vector<std::string>& labels,
                        std::size_t devices) {
  static const std::map<Status, const char*> kPredicates = {
      {Status::wrong, "failed with wrong answers"},
      {Status::fail, "failed"},
      {Status::differs, "gave a different answer to the same input"},
      {Status::intermittent, "failed in several earlier runs"},
      {Status::unhealthy, "showed signs of bad health"},
      {Status::mislabelled, "fell short of the model that its name says"},
      {Status::incomplete, "did not finish"},
      {Status::untested, "went untested"},
      {Status::lost, "lost a card or its driver"},
      {Status::vanished, "dropped out of the results"},
      {Status::silent, "fell silent"},
      {Status::missing, "never reported"},
      {Status::short_handed, "reported too few cards"},
      {Status::regressed, "gave right answers, but slower than in the baseline"},
      {Status::slow, "gave right answers, but too slowly for the model"},
      {Status::drifting, "gave right answers, but ever more slowly"}};
  if (is_trouble(status)) return fmt::format("{} {}.", list_of(labels, 5), kPredicates.at(status));
  const std::string all = count_of(devices, "device");
  if (labels.size() < devices)
    return fmt::format("{} of {} passed.", format_count(labels.size()), all);
  return (devices == 1   ? labels[0]
          : devices == 2 ? "Both devices"
                         : "All " + all) +
         " passed every check.";
}

}  // namespace

Headline headline_of(const Judgement& judgement) {
  std::vector<std::string> sentences;
  for (const auto& [status, labels] : judgement.standings) {
    sentences.push_back(sentence_on(status, labels, judgement.devices.size()));
  }
  if (std::ranges::count(judgement.concerns, Subject::pair, &Concern::subject) > 0)
    sentences.emplace_back("The evidence points at a link between cards.");
  if (judgement.devices.empty()) sentences.emplace_back("There is no result to judge.");
  if (!judgement.gaps.empty()) {
    const std::size_t more = judgement.gaps.size() - 1;
    sentences.push_back(fmt::format("Results are lacking: {}{}.", judgement.gaps[0],
                                    more == 0 ? "" : "; and " + count_of(more, "more gap")));
  }
  Headline headline{boost::to_upper_copy(to_string(judgement.conclusion)), join(sentences, " ")};
  if (const auto& left = judgement.not_covered; !left.empty()) {
    headline.caveat = fmt::format(
        "Not tested: {}. If a program of yours still misbehaves, run it under `twinbench check`.",
        list_of(left, left.size()));
  }
  return headline;
}

}  // namespace twinbench
