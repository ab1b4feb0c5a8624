#include "workloads/text/workload.hpp"

#include <fmt/format.h>

#include "platform/errors.hpp"
#include "workloads/text/answer/answer.hpp"
#include "workloads/text/dataset/generator.hpp"
#include "workloads/text/job.hpp"
#include "workloads/text/scan/scanner.hpp"

namespace twinbench::text {
namespace {

constexpr int kTextRevision = 3;

// Data that two cases share. It is made and read when the first of them needs it.
struct Source {
  std::uint64_t bytes;
  std::function<std::shared_ptr<const input::Tree>(const Checkpoint&)> tree;
  ReadingRules rules;
  std::optional<Dataset> read_once;

  const Dataset& dataset(const Checkpoint& checkpoint) {
    if (!read_once) read_once = read_dataset(tree(checkpoint), rules, checkpoint);
    return *read_once;
  }
};

class TextCase final : public Case {
 public:
  TextCase(CaseInfo info, std::shared_ptr<Source> source)
      : Case(std::move(info)), source_(std::move(source)) {}

  void read_input(const Checkpoint& checkpoint) const override {
    // Generated text waits until a device is known to have room for it.
    if (!info().input_path.empty()) source_->dataset(checkpoint);
  }

  std::unique_ptr<Job> bind(Device& device, Launcher& launcher) const override {
    const bool from_disk = info().wall_clock;
    if (!from_disk) require_room_for_resident(device, source_->bytes);
    const Dataset& dataset = source_->dataset([&] { launcher.checkpoint(); });
    return (from_disk ? make_disk_job : make_resident_job)(device, launcher, dataset);
  }

  Json merge(const std::vector<Json>& parts) const override { return merge_parts(parts); }

  std::vector<std::string> describe(const CaseResult& result) const override {
    if (info().input_path.empty()) return {};
    return describe_answer(result.answer, result.details);
  }

  std::string changed_path() const override {
    return source_->tree([] {})->first_changed_file().value_or(info().input_path);
  }

 private:
  std::shared_ptr<Source> source_;
};

CaseInfo info_for(bool from_disk, const std::string& data_name) {
  return {.name = fmt::format("text/{}/{}", from_disk ? "disk" : "resident", data_name),
          .revision = kTextRevision,
          .unit = "B/s",
          .wall_clock = from_disk,
          .answers = from_disk,
          .ceiling = from_disk ? Ceiling::read_and_copy : Ceiling::memory};
}

std::shared_ptr<Source> generated_source(const Request& request, std::uint32_t megabytes,
                                         Rows rows = Rows::tidy) {
  const auto list = [=, scratch = request.scratch,
                     seed = request.seed](const Checkpoint& checkpoint) {
    return std::make_shared<const input::Tree>(
        input::list_tree({generate_day(scratch, megabytes, seed, checkpoint, rows)}));
  };
  // Its rows are all data, whatever their random numbers look like.
  const ReadingRules rules{{.skip_footer = 0, .keep_totals = true}};
  return std::make_shared<Source>(Source{megabytes * std::uint64_t{1'000'000}, list, rules});
}

Cases generated_cases(const Request& request) {
  constexpr std::uint32_t kBase = 16;
  constexpr std::uint32_t kTop = 400;
  const auto base = generated_source(request, kBase);
  const auto top = generated_source(request, kTop);
  Cases cases;
  for (const bool from_disk : {false, true}) {
    CaseInfo below = info_for(from_disk, fmt::format("{}MB", kBase));
    CaseInfo above = info_for(from_disk, fmt::format("{}MB", kTop));
    below.expect_programs =
        above.expect_programs = [](Device& device) { expect_scanner(device, Suited::plain_rows); };
    above.below = below.name;
    above.growth = double{kTop} / kBase;
    cases.push_back(std::make_unique<TextCase>(below, base));
    cases.push_back(std::make_unique<TextCase>(above, top));
  }
  // One tidy table can flatter a parser. These are still too large for a card's cache.
  constexpr std::uint32_t kHarder = 100;
  constexpr double kMostSlowdown = 4;
  for (const auto& [name, rows] :
       {std::pair("quoted", Rows::quoted), {"long", Rows::long_numbers}, {"wide", Rows::wide}}) {
    CaseInfo info = info_for(false, fmt::format("{}/{}MB", name, kHarder));
    info.below = cases.front()->info().name;
    info.growth = kMostSlowdown * kHarder / kBase;
    info.soak_weight = 0.25;  // making their text takes the host longer than it loads a card
    cases.push_back(std::make_unique<TextCase>(info, generated_source(request, kHarder, rows)));
  }
  return cases;
}

std::string name_of_data(const std::string& data) {
  auto path = std::filesystem::absolute(data).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  return path.has_filename() ? input::to_utf8(path.filename().string()) : "root";
}

Cases plan_text(const Request& request) {
  const ReadingRules rules{input::read_choices(request)};
  if (const auto data = request.option("--data")) {
    return cases_for(
        {*data, request.option("--list"), request.option("--date"), request.option("--files")},
        rules);
  }
  for (const char* flag : {"--list", "--date", "--files"}) {
    if (request.option(flag))
      throw InputError(fmt::format("{} needs --data, the folder to choose in", flag));
  }
  return generated_cases(request);
}

}  // namespace

Cases cases_for(const input::Selection& selection, const ReadingRules& rules) {
  auto tree = std::make_shared<const input::Tree>(input::list_tree(selection));
  if (tree->bytes == 0) throw InputError(selection.data + ": every file to read is empty");
  // What is wrong with the first files is likely wrong with all, so say it before any work.
  constexpr std::size_t kFilesLookedAt = 8;
  for (std::uint32_t file = 0; file < std::min(tree->files.size(), kFilesLookedAt); ++file) {
    require_clear_heading(*tree, file, rules);
  }
  const auto source = std::make_shared<Source>(
      Source{tree->bytes, [tree](const Checkpoint&) { return tree; }, rules});
  Cases cases;
  for (const bool from_disk : {false, true}) {
    CaseInfo info = info_for(from_disk, "data/" + name_of_data(selection.data));
    info.input_path = selection.data;
    cases.push_back(std::make_unique<TextCase>(info, source));
  }
  return cases;
}

}  // namespace twinbench::text

twinbench::Workload twinbench::text_workload() {
  std::vector<OptionSpec> options = {
      {"--data", "DIR|FILE", "Parse this folder tree or file instead of a generated day"},
      {"--list", "FILE", "Read only the folders that this file names, one a line, in each day"},
      {"--date", "YYYYMMDD", "Read only this day"},
      {"--files", "GLOB",
       "The files to read (default: *.txt, *.csv and *.tsv, in any letter case)"},
      {"--unit", "LIST", "Read the number in cells that carry one of these units, as in kg,%",
       false},
      {"--unlabelled", "keep|skip", "What to do with rows that have numbers and lack the label",
       false},
      {"--odd-cells", "other", "Leave out of the sums the cells with digits that are no numbers",
       false},
  };
  for (OptionSpec& option : input::dialect_options()) options.push_back(std::move(option));
  return {"text", std::move(options), text::plan_text};
}
