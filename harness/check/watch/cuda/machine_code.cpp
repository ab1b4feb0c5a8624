// The numbers are those that cuobjdump shows for sm_75 to sm_120.

#include "harness/check/watch/cuda/machine_code.hpp"

#include <cstdint>

#include "results/inquiry/value_types.hpp"

namespace twinbench::watch {
namespace {

// An instruction has 16 bytes. Its low 9 bits name it, and its tenth byte a special register.
CodeTraits traits_of(std::string_view code, CodeTraits traits) {
  for (std::size_t at = 0; at + 16 <= code.size(); at += 16) {
    const auto source = value_at<std::uint8_t>(&code[at + 9]);
    switch (value_at<std::uint16_t>(&code[at]) & 0x1FF) {
      case 0x18C:
      case 0x18D:  // ATOMS
        traits.has_atomics = true;
        break;
      case 0x18A:
      case 0x18B:
      case 0x18E:  // ATOM and RED
      case 0x1A2:
      case 0x1A3:
      case 0x1A6:
      case 0x1A8:
      case 0x1A9:  // ATOMG and REDG, and those of floats
      case 0x1B6:
      case 0x1BB:  // reductions by the copy engine
        traits.has_atomics = traits.has_global_atomics = true;
        break;
      case 0x180:
      case 0x181:  // LD and LDG
        traits.load_orders |= 1U << (value_at<std::uint16_t>(&code[at + 9]) >> 5 & 15);
        break;
      case 0x160:
      case 0x161:
      case 0x163:
      case 0x164:
      case 0x166:
      case 0x167:
      case 0x16C:
      case 0x16D:  // TEX, TLD4, TLD and TXD
      case 0x199:
      case 0x19A:
      case 0x19D:
      case 0x19E:  // SULD and SUST
        traits.uses_textures = true;
        break;
      case 0x005:
      case 0x119:
      case 0x1C3:
      case 0x1CB:  // CS2R and S2R, and their uniform forms
        traits.reads_clock |=
            (source >= 0x50 && source <= 0x53) || source == 0x03 || source == 0x43;
        break;
      case 0x020:
      case 0x021:
      case 0x023:
      case 0x028:
      case 0x029:
      case 0x02B:  // multiply, add and both
        traits.has_floats = true;
        break;
      case 0x192:  // MEMBAR
        traits.has_fences = true;
        break;
      default:
        break;
    }
  }
  return traits;
}

// Empty if it does not lie within them.
std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.substr(offset, size) : "";
}

std::string_view name_at(std::string_view names, std::size_t start) {
  return part_of(names, start, names.find('\0', start) - start);
}

struct Section {
  std::string_view name, bytes;
  std::uint32_t type = 0, link = 0, info = 0;
};

// A cubin is a 64-bit ELF file with a section for each function.
constexpr std::string_view kCodePrefix = ".text.";

std::vector<Section> sections_of(std::string_view cubin) {
  constexpr std::size_t kHeaderBytes = 64;
  if (cubin.size() < kHeaderBytes || !cubin.starts_with("\177ELF\2")) return {};
  const std::string_view table = part_of(cubin, value_at<std::uint64_t>(&cubin[0x28]),
                                         kHeaderBytes * value_at<std::uint16_t>(&cubin[0x3C]));
  const auto bytes_of = [&](std::size_t index) {
    const std::string_view header = part_of(table, index * kHeaderBytes, kHeaderBytes);
    return header.empty() ? header
                          : part_of(cubin, value_at<std::uint64_t>(&header[0x18]),
                                    value_at<std::uint64_t>(&header[0x20]));
  };
  const std::string_view names = bytes_of(value_at<std::uint16_t>(&cubin[0x3E]));
  std::vector<Section> sections;
  for (std::size_t index = 0; index < table.size() / kHeaderBytes; ++index) {
    const auto word = [&](std::size_t at) {
      return value_at<std::uint32_t>(&table[index * kHeaderBytes + at]);
    };
    sections.push_back({name_at(names, word(0)), bytes_of(index), word(4), word(0x28), word(0x2C)});
  }
  return sections;
}

struct Symbol {
  std::string_view name;
  std::size_t section = 0;
  std::uint64_t offset = 0, bytes = 0;
  bool is_object = false, is_callee = false;  // a function that is no kernel
};

std::vector<Symbol> symbols_of(const std::vector<Section>& sections) {
  constexpr std::uint32_t kSymbolTable = 2, kObject = 1, kFunction = 2, kKernel = 0x10;
  constexpr std::size_t kEntryBytes = 24;
  std::vector<Symbol> symbols;
  const auto table = std::ranges::find(sections, kSymbolTable, &Section::type);
  if (table == sections.end() || table->link >= sections.size()) return symbols;
  for (std::size_t at = 0; at + kEntryBytes <= table->bytes.size(); at += kEntryBytes) {
    const char* entry = &table->bytes[at];
    const std::uint32_t type = value_at<std::uint8_t>(entry + 4) & 15;
    const Symbol symbol{name_at(sections[table->link].bytes, value_at<std::uint32_t>(entry)),
                        value_at<std::uint16_t>(entry + 6),
                        value_at<std::uint64_t>(entry + 8),
                        value_at<std::uint64_t>(entry + 16),
                        type == kObject,
                        type == kFunction && (value_at<std::uint8_t>(entry + 5) & kKernel) == 0};
    if (symbol.section < sections.size()) symbols.push_back(symbol);
  }
  return symbols;
}

bool is_relocated(const Symbol& symbol, const std::vector<Section>& sections) {
  constexpr std::uint32_t kWithAddends = 4, kWithout = 9;
  for (const Section& list : sections) {
    if ((list.type != kWithAddends && list.type != kWithout) || list.info != symbol.section)
      continue;
    const std::size_t entry = list.type == kWithAddends ? 24 : 16;
    for (std::size_t at = 0; at + entry <= list.bytes.size(); at += entry) {
      if (value_at<std::uint64_t>(&list.bytes[at]) - symbol.offset < symbol.bytes) return true;
    }
  }
  return false;
}

}  // namespace

// A plain load may be served from a cache for ever, so no loop can wait on one.
bool CodeTraits::may_wait(unsigned major) const {
  const unsigned plain = major >= 8 ? 1 << 0 | 1 << 4 | 1 << 5 : 1 << 3 | 1 << 7 | 1 << 8;
  return has_global_atomics || (load_orders & ~plain) != 0;
}

std::map<std::string, CodeTraits> traits_in(std::string_view cubin) {
  const std::vector<Section> sections = sections_of(cubin);
  // A function with a section of its own may be called by any kernel.
  CodeTraits of_callees;
  for (const Symbol& symbol : symbols_of(sections)) {
    if (symbol.is_callee && symbol.offset == 0)
      of_callees = traits_of(sections[symbol.section].bytes, of_callees);
  }
  std::map<std::string, CodeTraits> traits;
  for (const Section& section : sections) {
    if (section.name.starts_with(kCodePrefix)) {
      traits[std::string(section.name.substr(kCodePrefix.size()))] =
          traits_of(section.bytes, of_callees);
    }
  }
  return traits;
}

std::vector<std::string> variables_in(std::string_view cubin) {
  const std::vector<Section> sections = sections_of(cubin);
  std::vector<std::string> names;
  for (const Symbol& symbol : symbols_of(sections)) {
    const std::string_view home = sections[symbol.section].name;
    const bool is_text = symbol.name.starts_with('$') || symbol.name.starts_with("__unnamed");
    if (symbol.is_object && (home.starts_with(".nv.global") || home == ".nv.constant3") &&
        !is_text && !is_relocated(symbol, sections))
      names.emplace_back(symbol.name);
  }
  return names;
}

std::string_view code_in(std::string_view cubin, std::string_view symbol) {
  for (const Section& section : sections_of(cubin)) {
    if (section.name.starts_with(kCodePrefix) && section.name.substr(kCodePrefix.size()) == symbol)
      return section.bytes;
  }
  return {};
}

}  // namespace twinbench::watch
