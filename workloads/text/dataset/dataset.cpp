#include "workloads/text/dataset/dataset.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <utility>

#include "platform/digest.hpp"
#include "platform/parallel.hpp"
#include "results/text.hpp"
#include "workloads/text/reference.hpp"

namespace twinbench::text {
namespace {

// Calls work(item) in parallel, and collect(item, result) one at a time and in order. Threads run
// only so far ahead of a slow item, since a result may be large.
template <typename Work, typename Collect>
void in_order(Range items, Work work, Collect collect) {
  constexpr std::size_t kMostThreads = 16;
  constexpr std::uint64_t kMostAhead = 64;
  std::mutex mutex;
  std::condition_variable moved_on;
  std::map<std::uint64_t, decltype(work(items.begin))> results;
  std::uint64_t next = items.begin;
  bool failed = false;
  const auto take = [&](std::uint64_t item) {
    std::unique_lock lock(mutex);
    moved_on.wait(lock, [&] { return failed || item < next + kMostAhead; });
    if (failed) return;
    lock.unlock();
    auto result = work(item);
    lock.lock();
    results.emplace(item, std::move(result));
    for (; results.contains(next); ++next) collect(next, results.extract(next).mapped());
    moved_on.notify_all();
  };
  const std::size_t threads = std::min(platform::core_count(), kMostThreads);
  platform::parallel_for(items.size(), threads, [&](std::uint64_t at, std::size_t) {
    try {
      take(items.begin + at);
    } catch (...) {
      const std::lock_guard lock(mutex);
      failed = true;
      moved_on.notify_all();
      throw;
    }
  });
}

void add_to_reference(Reference& reference, const Unit& unit, const ParsedText& parsed) {
  reference.of_device[unit.table].add(parsed.of_device);
  if (!parsed.of_host.columns.empty()) reference.of_host[unit.table].add(parsed.of_host);
}

void add_totals(Totals& totals, const Totals& more) {
  for (const auto& [table, added] : more) totals[table].add(added);
}

// Reads in parallel and gathers in order, so that tables, notes and the digest do not depend on
// which thread came first.
class DatasetReader {
 public:
  DatasetReader(std::shared_ptr<const input::Tree> tree, const Checkpoint& checkpoint)
      : tree_(*tree),
        checkpoint_(checkpoint),
        dataset_{.tree = std::move(tree), .notes = tree_.notes} {}

  Dataset read(const ReadingRules& rules) {
    cut_files(rules);
    parse_large_files();
    dataset_.reference = reference_;
    place_columns();
    add_notes();
    dataset_.digest = digest();
    return std::move(dataset_);
  }

 private:
  struct ReadFile {
    FileSurvey survey;
    std::vector<ParsedText> parsed;  // none for a large file, whose units are shared among threads
  };

  void cut_files(const ReadingRules& rules) {
    dataset_.units.reserve(tree_.files.size() + tree_.bytes / rules.unit_bytes);
    in_order(
        {0, tree_.files.size()}, [&](std::uint64_t file) { return read_file(file, rules); },
        [&](std::uint64_t file, const ReadFile& read) {
          std::uint64_t unit = dataset_.units.size();
          add_file(file, read.survey);
          for (const ParsedText& parsed : read.parsed) add_parsed(unit++, parsed);
          while (unit < dataset_.units.size()) unparsed_.push_back(unit++);
        });
  }

  ReadFile read_file(std::uint32_t file, const ReadingRules& rules) const {
    ReadFile read{survey_file(tree_, file, rules, checkpoint_)};
    for (Unit& unit : read.survey.units) {
      if (unit.held_file) read.parsed.push_back(parse_unit(unit));
      unit.held_file.reset();
    }
    return read;
  }

  void parse_large_files() {
    const auto unit = [&](std::uint64_t at) -> Unit& { return dataset_.units[unparsed_[at]]; };
    in_order(
        {0, unparsed_.size()}, [&](std::uint64_t at) { return parse_unit(unit(at)); },
        [&](std::uint64_t at, const ParsedText& parsed) { add_parsed(unparsed_[at], parsed); });
  }

  void add_to_block(std::uint64_t index, const ParsedText& parsed) {
    std::vector<Reference>& blocks = dataset_.block_references;
    if (block_columns_ > kMaxTotalColumns) return;
    blocks.resize(divide_up(dataset_.units.size(), kBlockUnits));
    const Unit& unit = dataset_.units[index];
    Reference& block = blocks[index / kBlockUnits];
    const auto [table, is_new] = block.of_device.try_emplace(unit.table);
    const std::size_t before = table->second.columns.size();
    add_to_reference(block, unit, parsed);
    block_columns_ += (is_new ? 1 : 0) + table->second.columns.size() - before;
    if (block_columns_ > kMaxTotalColumns) blocks.clear();
  }

  void add_parsed(std::uint64_t index, const ParsedText& parsed) {
    const Unit& unit = dataset_.units[index];
    add_to_block(index, parsed);
    widen_table(unit.table, unit.columns, unit.file);
    add_to_reference(*reference_, unit, parsed);
    for (const auto& column : parsed.of_host.columns) dataset_.host_fields += column.count;
  }

  void place_columns() {
    std::uint32_t columns = 0;
    for (Table& table : dataset_.tables)
      table.first_column = std::exchange(columns, columns + table.width);
    for (auto first = dataset_.tables.begin(); first != dataset_.tables.end();) {
      const auto last = std::find_if(first, dataset_.tables.end(), [&](const Table& table) {
        return table.folder != first->folder;
      });
      dataset_.column_names.push_back(match_columns({first, last}));
      first = last;
    }
  }

  void add_notes() {
    for (const Table& table : dataset_.tables) {
      const auto& names = dataset_.column_names[table.folder];
      if (table.names.empty() && table.width > 0 &&
          !std::ranges::all_of(names, &std::string::empty)) {
        dataset_.notes.add(printable(tree_.folders[table.folder].name) +
                           ": some files have no header; their columns were matched by position");
      }
    }
    if (dataset_.host_fields > 0) {
      dataset_.notes.add(fmt::format("the host added {} of more than {} digits; that was not timed",
                                     count_of(dataset_.host_fields, "number"), input::kWordDigits));
    }
  }

  void add_file(std::uint32_t file, const FileSurvey& survey) {
    const std::uint32_t folder = tree_.files[file].folder;
    if (!dataset_.tables.empty() && dataset_.tables.back().folder != folder)
      tables_by_names_.clear();
    const auto [table, is_new] = tables_by_names_.try_emplace(survey.names, dataset_.tables.size());
    if (is_new) dataset_.tables.push_back({folder, survey.names});
    widen_table(table->second, survey.names.size(), file);
    for (Unit unit : survey.units) {
      unit.table = table->second;
      unit.rule = rules_.try_emplace(*unit.rule, unit.rule).first->second;
      unit.position = std::exchange(position_, position_ + unit.padded_bytes());
      dataset_.units.push_back(unit);
    }
    ++dataset_.dialects.try_emplace(survey.dialect, DialectUse{0, file}).first->second.files;
    dataset_.notes.add(survey.notes);
  }

  void widen_table(std::uint32_t table, std::uint32_t width, std::uint32_t file) {
    std::uint32_t& kept = dataset_.tables[table].width;
    if (width <= kept) return;
    columns_ += width - std::exchange(kept, width);
    if (columns_ > kMaxTotalColumns) {
      throw InputError(fmt::format(
          "{}: the folders so far have more than the limit of {} columns in all; choose fewer with "
          "--list, --date or --files",
          printable(tree_.path_of(file)), format_count(kMaxTotalColumns)));
    }
  }

  ParsedText parse_unit(Unit& unit) const {
    checkpoint_();
    std::string room = unit.respelled ? read_text(tree_, unit) : "";
    const std::string_view text = unit.respelled ? room : written_text(tree_, unit, room);
    const std::string path = tree_.path_of(unit.file);
    const input::Excerpt records{path, text, unit.first_line};
    ParsedText parsed = parse_on_host(records, unit.syntax, unit.decimal, unit.rule.get());
    unit.hash = platform::hash_bytes(text);
    unit.columns = parsed.of_device.columns.size();
    unit.quotes_hold_line_ends = parsed.quotes_hold_line_ends;
    unit.checksum = checksum_of(unit, text);
    return parsed;
  }

  // Of all that the answer depends on. Result files hold it, so it must not change.
  std::string digest() const {
    std::uint64_t hash = 0;
    for (const Table& table : dataset_.tables) {
      hash = platform::hash_bytes(tree_.folders[table.folder].name, hash);
      for (const std::string& name : table.names) hash = platform::hash_bytes(name, hash);
    }
    for (const Unit& unit : dataset_.units) {
      hash = platform::hash_bytes(
          fmt::format("{} {} {} {}{}{}", unit.hash, unit.file, unit.table, unit.syntax.separator,
                      unit.decimal, unit.syntax.comments),
          hash);
    }
    return fmt::format("{:016x}", hash);
  }

  const input::Tree& tree_;
  const Checkpoint& checkpoint_;
  Dataset dataset_;
  std::shared_ptr<Reference> reference_ = std::make_shared<Reference>();
  std::vector<std::uint64_t> unparsed_;                                // units
  std::map<std::vector<std::string>, std::uint32_t> tables_by_names_;  // of the current folder
  std::map<RowRule, std::shared_ptr<const RowRule>> rules_;  // one copy for files that are alike
  std::uint64_t position_ = 0;
  std::uint64_t columns_ = 0;
  std::uint64_t block_columns_ = 0;  // with one more for each table
};

}  // namespace

Dataset read_dataset(std::shared_ptr<const input::Tree> tree, const ReadingRules& rules,
                     const Checkpoint& checkpoint) {
  return DatasetReader(std::move(tree), checkpoint).read(rules);
}

Reference reference_of(const Dataset& dataset, Range units, const Checkpoint& checkpoint) {
  Reference reference;
  std::vector<std::uint64_t> unknown;
  for (std::uint64_t index = units.begin; index < units.end;) {
    const std::uint64_t block_end = std::min(index + kBlockUnits, dataset.all_units().end);
    if (dataset.block_references.empty() || index % kBlockUnits != 0 || block_end > units.end) {
      unknown.push_back(index++);
      continue;
    }
    const Reference& block = dataset.block_references[index / kBlockUnits];
    add_totals(reference.of_device, block.of_device);
    add_totals(reference.of_host, block.of_host);
    index = block_end;
  }
  in_order(
      {0, unknown.size()},
      [&](std::uint64_t at) {
        checkpoint();
        const Unit& unit = dataset.units[unknown[at]];
        return parse_on_host({"", read_unchanged(dataset, unit)}, unit.syntax, unit.decimal);
      },
      [&](std::uint64_t at, const ParsedText& parsed) {
        add_to_reference(reference, dataset.units[unknown[at]], parsed);
      });
  return reference;
}

std::string read_unchanged(const Dataset& dataset, const Unit& unit) {
  std::string text = read_text(*dataset.tree, unit);
  if (platform::hash_bytes(text) != unit.hash) {
    throw InputError(printable(dataset.tree->path_of(unit.file)) + ": changed during the run");
  }
  return text;
}

std::vector<Range> pack_units(const Dataset& dataset, Range units, std::uint64_t bytes) {
  std::vector<Range> runs;
  for (std::uint64_t unit = units.begin; unit < units.end; ++unit) {
    if (runs.empty() || dataset.positions({runs.back().begin, unit + 1}).size() > bytes) {
      runs.push_back({unit, unit});
    }
    runs.back().end = unit + 1;
  }
  return runs;
}

}  // namespace twinbench::text
