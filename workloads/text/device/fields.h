#pragma once

#include "workloads/text/device/bytes.h"
#include "workloads/text/device/records.h"

// Reads one field: a word at a time if it is a short, plain number, and else a byte at a time.

enum { kNoByte = 256 };

enum { kUnread, kEmpty, kOther, kShort, kLong, kDeferred };

// A unit: whole lines, with no line end between quotes.
typedef struct {
  GLOBAL const u64* words;
  u32 size;  // reading stops here even if a fault has damaged the last line end
  u32 separator;
  u32 other_separator;  // a tab where blanks separate
  u32 decimal;
  u32 bare_decimal;  // kNoByte if it is the separator, and so a mark only between quotes
  bool comments;
} Text;

DEVICE void describe_text(GLOBAL const u8* unit, GLOBAL const Task* task, Text* text) {
  text->words = (GLOBAL const u64*)unit;
  text->size = task->unit_bytes - kSlackBytes;
  text->separator = task->separator;
  text->other_separator = task->separator == ' ' ? '\t' : task->separator;
  text->decimal = task->decimal;
  text->bare_decimal = task->decimal == task->separator ? kNoByte : task->decimal;
  text->comments = task->comments != 0;
}

typedef struct {
  u32 kind;
  u32 next;  // where the next field or line starts
  bool ends_line;
  bool negative;
  i32 exponent;  // of a long number; a short one counts multiples of 10^-kShortDecimals
  u64 digits;
} Field;

DEVICE bool is_line_end(u32 byte) {
  return (byte == '\n') | (byte == '\r');
}

DEVICE bool ends_field(const Text* text, u32 byte) {
  return (byte == text->separator) | (byte == text->other_separator) | is_line_end(byte);
}

DEVICE u32 small_power_of_ten(u32 exponent) {  // below 8
  return ((exponent & 1) ? 10U : 1U) * ((exponent & 2) ? 100U : 1U) *
         ((exponent & 4) ? 10000U : 1U);
}

DEVICE u64 power_of_ten(u32 exponent) {  // below 16
  return (u64)small_power_of_ten(exponent) * ((exponent & 8) ? 100000000U : 1U);
}

// For a number of at most `count` digits.
DEVICE void choose_kind(Field* field, i32 count) {
  field->kind = kLong;
  if (field->exponent < -kShortDecimals || field->exponent + count > kShortDigits) return;
  field->kind = kShort;
  field->digits *= power_of_ten((u32)(field->exponent + kShortDecimals));
  field->exponent = -kShortDecimals;
}

// ---- The common case, a word at a time: up to 8 bytes of sign, digits and point.

#define EACH_BYTE(value) ((u64)(value)*0x0101010101010101UL)

typedef struct {
  u64 bytes;
  u32 ninth;
} Window;

DEVICE void load_window(const Text* text, u32 at, Window* window) {
  const u64 low = text->words[at / 8];
  const u64 high = text->words[at / 8 + 1];
  const u32 shift = at % 8 * 8;
  window->bytes = (low >> shift) | (high << 1 << (63 - shift));
  window->ninth = (u32)(high >> shift) & 0xFF;
}

// The place of the first byte that is not 0, or 8.
DEVICE u32 first_set_byte(u64 word) {
  return trailing_zeros64(word) / 8;
}

DEVICE u32 byte_of(const Window* window, u32 place) {
  return place < 8 ? (u32)(window->bytes >> (place % 8 * 8)) & 0xFF : window->ninth;
}

// The top bit of each byte that is no digit: adding 0x76 sets it from 10 on.
DEVICE u64 non_digits_of_eight(u64 digits) {
  return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

// Leading zeros are shifted in, to make eight digits.
DEVICE u32 value_of_first(u64 digits, u32 count) {
  digits <<= 64 - 8 * count;
  return value_of_eight((u32)digits, (u32)(digits >> 32));
}

// Leaves the field kUnread unless the window holds all of it, and it is a sign, digits and a point.
DEVICE void read_short_field(const Text* text, u32 at, Field* field) {
  Window window;
  load_window(text, at, &window);
  while ((window.bytes & 0xFF) == ' ' && at + 8 < text->size) {
    at += first_set_byte(window.bytes ^ EACH_BYTE(' '));
    load_window(text, at, &window);
  }
  field->kind = kUnread;
  field->negative = (window.bytes & 0xFF) == '-';
  field->exponent = -kShortDecimals;
  const u32 signs = field->negative ? 1 : 0;
  u64 digits = window.bytes ^ EACH_BYTE('0') ^ (signs * ('-' ^ '0'));  // the sign becomes a 0
  const u64 others = non_digits_of_eight(digits);
  const u32 whole = first_set_byte(others);
  const bool has_point = byte_of(&window, whole) == text->bare_decimal;
  const u32 size = has_point ? first_set_byte(others & (others - 1)) : whole;
  const u32 count = size - (has_point ? 1 : 0);
  const u32 stop = byte_of(&window, size);
  if (count <= signs || !ends_field(text, stop)) return;

  // Close the gap that the point leaves.
  const u64 before_point = ((others & (0 - others)) >> 7) - 1;
  digits = (digits & before_point) | (digits >> 8 & ~before_point);
  const u32 value = value_of_first(digits, count);
  field->kind = kShort;
  field->digits = (u64)value * small_power_of_ten(kShortDecimals + whole - count);
  field->ends_line = is_line_end(stop);
  field->next = at + size + 1;
  if (stop == '\r' && ((GLOBAL const u8*)text->words)[min(field->next, text->size)] == '\n') {
    ++field->next;
  }
}

// ---- Every other field, a byte at a time but for its digits.

typedef struct {
  u32 at;
  u32 byte;
} Cursor;

DEVICE void seek(const Text* text, Cursor* cursor, u32 at) {
  cursor->at = at;
  cursor->byte = at < text->size ? ((GLOBAL const u8*)text->words)[at] : '\n';
}

DEVICE u32 peek(const Cursor* cursor) {
  return cursor->byte;
}

DEVICE void advance(const Text* text, Cursor* cursor) {
  seek(text, cursor, cursor->at + 1);
}

DEVICE bool take(const Text* text, Cursor* cursor, u32 byte) {
  if (peek(cursor) != byte) return false;
  advance(text, cursor);
  return true;
}

// Skips spaces and tabs, but neither of the two bytes given.
DEVICE void skip_blanks(const Text* text, Cursor* cursor, u32 stop, u32 other_stop) {
  for (u32 byte = peek(cursor); (byte == ' ' || byte == '\t') && byte != stop && byte != other_stop;
       byte = peek(cursor)) {
    advance(text, cursor);
  }
}

// Takes a sign, if there is one, and tells whether it was a minus.
DEVICE bool take_minus(const Text* text, Cursor* cursor) {
  const u32 byte = peek(cursor);
  if (byte == '-' || byte == '+') advance(text, cursor);
  return byte == '-';
}

// The bytes of a no-break space at the cursor, in UTF-8 or Windows-1252; 0 if there is none.
DEVICE u32 no_break_space_size(const Text* text, const Cursor* cursor) {
  if (peek(cursor) < 0xA0) return 0;
  Window window;
  load_window(text, min(cursor->at, text->size - 1), &window);
  const u32 bytes = (u32)window.bytes;
  return (bytes & 0xFF) == 0xA0           ? 1
         : (bytes & 0xFFFF) == 0xA0C2     ? 2
         : (bytes & 0xFFFFFF) == 0xAF80E2 ? 3
                                          : 0;
}

typedef struct {
  u64 digits;
  u32 significant;
  u32 decimals;
  bool valid;
} Mantissa;

// Takes up to eight digits, and returns how many.
DEVICE u32 take_digits(const Text* text, Cursor* cursor, Mantissa* mantissa) {
  const u32 at = min(cursor->at, text->size - 1);
  GLOBAL const u32* const words = (GLOBAL const u32*)text->words + at / 4;
  const u32 low = word_across(words[0], words[1], 8 * at);
  const u32 high = word_across(words[1], words[2], 8 * at);
  const u64 digits = ((u64)high << 32 | low) ^ EACH_BYTE('0');
  const u32 count = at == cursor->at ? first_set_byte(non_digits_of_eight(digits)) : 0;
  if (count == 0) return 0;
  mantissa->significant += count - (mantissa->significant == 0 ? first_set_byte(digits) : 0);
  const u32 scale = small_power_of_ten(count - 1) * 10;
  mantissa->digits = mantissa->digits * scale + value_of_first(digits, count);
  seek(text, cursor, at + count);
  return count;
}

// Digits and a point. Group marks count only before the point, and with three digits after each.
// It is one loop, so that work-items with runs of different lengths keep in step.
DEVICE void take_mantissa(const Text* text, Cursor* cursor, u32 decimal, u32 group,
                          Mantissa* mantissa) {
  bool any_digit = false;
  bool grouped = false;
  bool after_point = false;
  u32 run = 0;
  for (bool more = true; more;) {
    const u32 count = take_digits(text, cursor, mantissa);
    run += count;
    any_digit |= count > 0;
    more = count == 8 && peek(cursor) - '0' < 10;
    if (more || after_point) continue;
    if (grouped && run != 3) mantissa->valid = false;
    after_point = peek(cursor) == decimal;
    const u32 mark = after_point || peek(cursor) == group ? 1 : no_break_space_size(text, cursor);
    more = mark != 0;
    if (more && !after_point && !grouped) {
      grouped = true;
      if (run < 1 || run > 3 || mantissa->significant != run) mantissa->valid = false;
    }
    run = 0;
    seek(text, cursor, cursor->at + mark);
  }
  mantissa->decimals = run;
  mantissa->valid &= any_digit;
}

// Reads as far as a number goes. It never passes a quote, a blank or the end of the field.
DEVICE void take_number(const Text* text, Cursor* cursor, bool quoted, Field* field) {
  const u32 group = text->decimal == '.' ? (u32)',' : (u32)'.';
  field->kind = kOther;
  field->negative = take_minus(text, cursor);
  field->exponent = 0;
  Mantissa mantissa = {0, 0, 0, true};
  take_mantissa(text, cursor, quoted ? text->decimal : text->bare_decimal,
                quoted || group != text->separator ? group : kNoByte, &mantissa);
  if (take(text, cursor, (peek(cursor) & 0x20) | 'E')) {
    const bool negative = take_minus(text, cursor);
    const u32 start = cursor->at;
    for (; peek(cursor) - '0' < 10; advance(text, cursor)) {
      field->exponent = min(field->exponent * 10 + (i32)peek(cursor) - '0', 1000);
    }
    mantissa.valid &= cursor->at != start && field->exponent <= 400;
    if (negative) field->exponent = -field->exponent;
  }
  if (!mantissa.valid) return;

  field->exponent = mantissa.significant == 0 ? 0 : field->exponent - (i32)mantissa.decimals;
  field->digits = mantissa.digits;
  field->kind = kDeferred;
  if (mantissa.significant <= 19 && field->exponent >= kLowestExponent)
    choose_kind(field, (i32)mantissa.significant);
}

// Whether the text after this '#' is a spreadsheet's error value, such as N/A or DIV/0!.
DEVICE bool is_error_value(const Text* text, u32 at) {
  Cursor cursor;
  seek(text, &cursor, at + 1);
  while (peek(&cursor) - 'A' < 26) advance(text, &cursor);
  const u32 byte = peek(&cursor);
  return cursor.at > at + 1 && (byte == '/' || byte == '!' || byte == '?');
}

DEVICE bool starts_comment(const Text* text, const Cursor* cursor) {
  return text->comments && peek(cursor) == '#' && !is_error_value(text, cursor->at);
}

// Reads no further than it takes to know the field's kind, so it may leave `next` and `ends_line`
// wrong for kOther, and `next` for a comment. The cursor then stands within quotes, if it says so.
DEVICE bool read_up_to_kind(const Text* text, Cursor* cursor, bool starts_line, Field* field) {
  skip_blanks(text, cursor, text->separator == '\t' ? '\t' : kNoByte, kNoByte);
  if (starts_line && starts_comment(text, cursor)) {
    field->kind = kEmpty;
    field->ends_line = true;
    return false;
  }
  bool quoted = take(text, cursor, '"');
  if (quoted) skip_blanks(text, cursor, kNoByte, kNoByte);

  const u32 start = cursor->at;
  take_number(text, cursor, quoted, field);
  if (cursor->at == start) field->kind = kEmpty;
  if (quoted) {
    skip_blanks(text, cursor, kNoByte, kNoByte);
    quoted = !take(text, cursor, '"') || take(text, cursor, '"');
  }
  if (!quoted) skip_blanks(text, cursor, text->separator, text->other_separator);
  if (quoted || !ends_field(text, peek(cursor))) field->kind = kOther;
  field->ends_line = is_line_end(peek(cursor));
  field->next = cursor->at + 1;
  return quoted;
}

// For a reader that knows where fields start.
DEVICE void read_field_value(const Text* text, u32 at, bool starts_line, Field* field) {
  Cursor cursor;
  seek(text, &cursor, at);
  read_up_to_kind(text, &cursor, starts_line, field);
}

// For one that needs to know where the next one does.
DEVICE void read_any_field(const Text* text, u32 at, bool starts_line, Field* field) {
  Cursor cursor;
  seek(text, &cursor, at);
  bool quoted = read_up_to_kind(text, &cursor, starts_line, field);
  const bool comment = field->kind == kEmpty && field->ends_line;
  while (quoted && !is_line_end(peek(&cursor))) {
    const u32 byte = peek(&cursor);
    advance(text, &cursor);
    quoted = byte != '"' || take(text, &cursor, '"');
  }
  while (comment ? !is_line_end(peek(&cursor)) : !ends_field(text, peek(&cursor))) {
    advance(text, &cursor);
  }
  field->ends_line = is_line_end(peek(&cursor));
  field->next = cursor.at + 1;
}

// The first place from `at` on where a line starts; `end` or more if there is none before it.
DEVICE u32 find_line_start(const Text* text, u32 at, u32 end) {
  if (at == 0) return 0;
  for (--at; at < end; at += 8) {
    Window window;
    load_window(text, at, &window);
    const u64 feeds = window.bytes ^ EACH_BYTE('\n');
    const u64 returns = window.bytes ^ EACH_BYTE('\r');
    const u64 found = (((feeds - EACH_BYTE(1)) & ~feeds) | ((returns - EACH_BYTE(1)) & ~returns)) &
                      EACH_BYTE(0x80);
    if (found != 0) return at + first_set_byte(found) + 1;
  }
  return end;
}

#undef EACH_BYTE
