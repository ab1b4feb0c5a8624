#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "workloads/input/delimited/dialect.hpp"
#include "workloads/input/folders/tree.hpp"
#include "workloads/text/dataset/row_rule.hpp"
#include "workloads/text/limits.hpp"

// Files cut into units. A unit says where its text is and how to read it, and keeps none of it.
namespace twinbench::text {

// Not a string, which would be filled with zeros first.
using HeldFile = std::shared_ptr<const char[]>;

// A job's unit: whole records of one file's body, up to about 1 MiB. Every file has at least one.
struct Unit {
  std::uint64_t offset = 0;  // in the file
  std::uint64_t first_line = 1;
  std::uint64_t position = 0;  // the padded bytes of all the units before it
  std::uint64_t hash = 0;      // of the text
  std::uint32_t file = 0;
  std::uint32_t table = 0;
  std::uint32_t file_bytes = 0;
  std::uint32_t text_bytes = 0;  // more or fewer if the file is UTF-16
  std::uint32_t checksum = 0;    // of the padded bytes, as the kernel forms it
  std::uint32_t columns = 0;     // up to the last that holds anything
  input::Encoding encoding = input::Encoding::bytes;
  input::Syntax syntax;
  char decimal = '.';
  bool quotes_hold_line_ends = false;
  bool respelled = false;  // the rule changes its text
  std::shared_ptr<const RowRule> rule;
  // All the bytes of a small file, from its survey until the host has parsed it.
  HeldFile held_file;

  // With line ends up to a whole chunk and some slack, so that the kernel may read past the text.
  std::uint32_t padded_bytes() const;
};

using Checkpoint = std::function<void()>;  // throws to stop long work

struct ReadingRules {
  input::Choices choices;
  std::size_t unit_bytes = kMaxLineBytes;  // even; a unit is larger only to hold a longer line
};

// How one file is saved, and where its body can be cut.
struct FileSurvey {
  std::string dialect;
  std::vector<std::string> names;  // none without a header
  std::vector<Unit> units;         // not yet parsed or placed
  std::vector<std::string> notes;
};

// Both hold a few blocks of the file at a time, and throw InputError. The second looks at its start
// only.
FileSurvey survey_file(const input::Tree& tree, std::uint32_t file, const ReadingRules& rules,
                       const Checkpoint& checkpoint);
void require_clear_heading(const input::Tree& tree, std::uint32_t file, const ReadingRules& rules);

// These throw InputError if the file has changed. The text is decoded, and its numbers are plain.
std::string read_text(const input::Tree& tree, const Unit& unit);
// With its numbers as they were written. `room` stores it, unless the held file can serve.
std::string_view written_text(const input::Tree& tree, Unit unit, std::string& room);
// The padded bytes that the kernel reads.
void load_unit(const input::Tree& tree, const Unit& unit, std::span<char> to);

// Of those padded bytes, from the unit's text.
std::uint32_t checksum_of(const Unit& unit, std::string_view text);

}  // namespace twinbench::text
