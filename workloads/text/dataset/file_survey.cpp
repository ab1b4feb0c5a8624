// Finds how a file is saved and where its body can be cut, ahead of the reading that parses it.
#include <fmt/format.h>

#include "platform/quantities.hpp"
#include "results/text.hpp"
#include "workloads/input/delimited/decimal_mark.hpp"
#include "workloads/text/dataset/footer.hpp"
#include "workloads/text/dataset/unit.hpp"

namespace twinbench::text {
namespace {

using input::Encoding;
using input::Excerpt;

// Whole lines of a file, decoded. They lie in the held file if that can serve, or else in the
// caller's `room`.
struct Block {
  std::string_view text;
  bool ends_file = false;
};

class FileReader {
 public:
  FileReader(const input::Tree& tree, std::uint32_t file)
      : path_(tree.path_of(file)),
        stamp_(tree.files[file].stamp),
        held_(stamp_.size <= kMaxLineBytes ? read_whole() : nullptr),
        mark_(find_mark()) {}

  const std::string& path() const { return path_; }
  const HeldFile& held() const { return held_; }
  input::ByteOrderMark mark() const { return mark_; }

  std::size_t file_bytes_of(std::string_view text) const {
    return mark_.encoding == Encoding::bytes ? text.size() : input::utf16_size(text);
  }

  // The lines that hold the heading.
  Block read_start(std::string& room) { return read_lines(mark_.size, kMaxLineBytes, 1, room); }

  Block read_lines(std::uint64_t offset, std::size_t most, std::uint64_t first_line,
                   std::string& room) {
    Block block{read_bytes(offset, most, room), offset + most >= stamp_.size};
    if (mark_.encoding != Encoding::bytes) decode(block, first_line, room);
    if (!is_all_text_) input::require_text({path_, block.text, first_line});
    is_all_text_ |= held_ && offset == mark_.size && block.ends_file;
    if (!block.ends_file) {
      if (block.text.ends_with('\r')) block.text.remove_suffix(1);  // its LF may follow
      block.text = block.text.substr(0, block.text.find_last_of("\r\n") + 1);
    }
    return block;
  }

 private:
  HeldFile read_whole() const {
    auto bytes = std::make_unique_for_overwrite<char[]>(stamp_.size);
    platform::read_part(path_, stamp_, 0, {bytes.get(), stamp_.size});
    return bytes;
  }

  input::ByteOrderMark find_mark() const {
    std::string room;
    return input::find_byte_order_mark(read_bytes(0, 3, room));
  }

  std::string_view read_bytes(std::uint64_t offset, std::size_t most, std::string& room) const {
    if (held_) return std::string_view(held_.get(), stamp_.size).substr(offset, most);
    room.resize(std::min<std::uint64_t>(most, stamp_.size - offset));
    platform::read_part(path_, stamp_, offset, room);
    return room;
  }

  void decode(Block& block, std::uint64_t first_line, std::string& room) const {
    const std::size_t size = block.text.size();
    block.text = room = decode_utf16(block.text, mark_.encoding);
    // A block may end between the two halves of a letter.
    const std::size_t cut_surrogate = block.ends_file ? 0 : 2;
    if (file_bytes_of(block.text) + cut_surrogate < size) {
      throw Excerpt{path_, block.text, first_line}.error(block.text.data() + block.text.size(),
                                                         input::kBadUtf16);
    }
  }

  std::string path_;
  platform::FileStamp stamp_;
  HeldFile held_;  // null for a large file
  input::ByteOrderMark mark_;
  bool is_all_text_ = false;  // the held file was searched for NUL
};

// The size of the lines up to a quote that they leave open.
std::size_t size_of_whole_records(const Excerpt& lines, input::Syntax syntax) {
  if (lines.text.find('"') == std::string_view::npos) return lines.text.size();
  for (input::RecordReader reader(lines.text, syntax); !reader.done();) {
    const std::size_t begin = reader.offset();
    const input::Line line = reader.next([](std::size_t, const input::Field&) {});
    if (line == input::Line::unclosed_quote) return begin;
    if (line == input::Line::stray_quote)
      throw lines.error(&lines.text[begin], quote_problem(line));
  }
  return lines.text.size();
}

// The records from the start of a unit, in about `wanted` bytes. It reads more only where not even
// one fits.
Block read_records(FileReader& reader, const Unit& unit, std::size_t wanted, std::string& room) {
  for (std::size_t most = wanted;; most = std::min(2 * most, kMaxLineBytes)) {
    Block block = reader.read_lines(unit.offset, most, unit.first_line, room);
    if (block.ends_file) return block;
    const Excerpt lines{reader.path(), block.text, unit.first_line};
    if (const std::size_t size = size_of_whole_records(lines, unit.syntax); size > 0) {
      block.text = block.text.substr(0, size);
      return block;
    }
    if (most < kMaxLineBytes) continue;
    throw lines.error(
        block.text.data(),
        fmt::format("{} the limit of {}",
                    block.text.empty() ? "the line is longer than"
                                       : "a field opens with a quote that is not closed within",
                    format_bytes(kMaxLineBytes)));
  }
}

std::vector<std::string> names_in(const input::Row& header, const Excerpt& start) {
  const std::size_t width = header.filled_width();
  if (width > kMaxColumns) {
    throw start.error(header.text.data(), fmt::format("has more than the limit of {} columns",
                                                      format_count(kMaxColumns)));
  }
  std::vector<std::string> names;
  for (std::size_t column = 0; column < width; ++column) {
    names.push_back(token_of(header.fields[column]));
  }
  return names;
}

}  // namespace

FileSurvey survey_file(const input::Tree& tree, std::uint32_t file, const ReadingRules& rules,
                       const Checkpoint& checkpoint) {
  FileReader reader(tree, file);
  std::string start_room, room;
  const Block first = reader.read_start(start_room);
  const Excerpt start{reader.path(), first.text};
  const input::Heading heading = find_heading(start, rules.choices);
  FileSurvey survey{.notes = heading.notes};
  if (heading.header) survey.names = names_in(*heading.header, start);

  Unit unit{.offset = reader.mark().size +
                      reader.file_bytes_of(start.text.substr(0, heading.body_offset)),
            .first_line = start.from(heading.body_offset).first_line,
            .file = file,
            .encoding = reader.mark().encoding,
            .syntax = heading.syntax,
            .rule = std::make_shared<const RowRule>(heading, rules.choices),
            .held_file = reader.held()};
  input::DecimalMarkFinder marks(heading.syntax);
  for (bool done = false; !done;) {
    checkpoint();
    Block block = read_records(reader, unit, rules.unit_bytes, room);
    unit.text_bytes = block.text.size();
    unit.file_bytes = reader.file_bytes_of(block.text);
    unit.respelled = false;
    if (unit.rule->may_respell(block.text)) {
      block.text = room = std::string(block.text);
      unit.respelled = unit.rule->respell(room);
    }
    if (!rules.choices.decimal) marks.read({reader.path(), block.text, unit.first_line});
    survey.units.push_back(unit);
    unit.offset += unit.file_bytes;
    done = block.ends_file;
    if (!done) unit.first_line += input::count_line_ends(block.text);
  }
  if (!first.ends_file && heading.rows.empty() && !heading.header) {
    throw start.error(start.text.data(),
                      fmt::format("no row lies within the limit of {} for what precedes the data",
                                  format_bytes(kMaxLineBytes)));
  }

  // Known only now, since the first fraction may come late in the file.
  const char decimal =
      rules.choices.decimal ? *rules.choices.decimal : marks.decide(unit.rule->symbols);
  for (Unit& each : survey.units) each.decimal = decimal;
  leave_out_footer(survey, tree, reader.path(), rules.choices.skip_footer, checkpoint);
  survey.dialect = describe_dialect(reader.mark(), start.text, heading, decimal);
  return survey;
}

void require_clear_heading(const input::Tree& tree, std::uint32_t file, const ReadingRules& rules) {
  FileReader reader(tree, file);
  std::string room;
  find_heading({reader.path(), reader.read_start(room).text}, rules.choices);
}

}  // namespace twinbench::text
