// The fault `bad-lane`: one lane of one multiprocessor gets an instruction wrong. Whole numbers are
// spoiled only in inline PTX, where none is an address or a loop count, so it cannot hang a card.
// Run it with TWINBENCH_CACHE=off.
//
//   TWINBENCH_FAULT_INSTRUCTION  how the PTX instruction starts, such as fma.rn.f32, ex2 or mma
//   TWINBENCH_FAULT_BIT          of its result, or of its first one
//   TWINBENCH_FAULT_LEVEL        one in this many of the lane's results is wrong
//   TWINBENCH_FAULT_BY           "value" lets the result choose those, and not the clock
//   TWINBENCH_FAULT_LEAST, _MOST only results whose 31 bits below the highest lie between these
//   TWINBENCH_FAULT_OPERAND      those three go by this operand, from 1, and not by the result
//   TWINBENCH_FAULT_WHERE        on a processor, the lanes, as a condition in OpenCL C

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>

#include "tests/faults/layer.hpp"

namespace fault_layer {
namespace {

std::string lane_setting(const char* name, const char* usual) {
  const char* value = std::getenv(name);
  return value == nullptr ? usual : value;
}

int bits_of(const std::string& name) {
  return name.starts_with("%rs")                              ? 16
         : name.starts_with("%rd") || name.starts_with("%fd") ? 64
                                                              : 32;
}

// Empty if the line has fewer.
std::string register_in(const std::string& line, int place) {
  std::size_t at = line.find('%');
  while (place-- > 0 && at != std::string::npos) at = line.find('%', at + 1);
  return at == std::string::npos ? "" : line.substr(at, line.find_first_of(",};]", at) - at);
}

// PTX that spoils the instruction's result, if this is the lane and the time.
std::string spoiler_of(const std::string& line) {
  const std::string target = register_in(line, 0);
  const std::string trigger =
      register_in(line, std::stoi(lane_setting("TWINBENCH_FAULT_OPERAND", "0")));
  if (trigger.empty()) return {};
  const int bits = bits_of(target);
  const bool by_value = lane_setting("TWINBENCH_FAULT_BY", "clock") == "value";
  std::ostringstream out;
  out << (bits_of(trigger) == 16   ? "mov.b32 %bad_word, {%bad_zero, " + trigger + "};\n"
          : bits_of(trigger) == 32 ? "mov.b32 %bad_word, " + trigger + ";\n"
                                   : "mov.b64 {%bad_size, %bad_word}, " + trigger + ";\n")
      << "and.b32 %bad_size, %bad_word, 0x7FFFFFFF;\n"
      << "setp.ge.and.u32 %bad_now, %bad_size, " << lane_setting("TWINBENCH_FAULT_LEAST", "0")
      << ", %bad_lane;\n"
      << "setp.le.and.u32 %bad_now, %bad_size, "
      << lane_setting("TWINBENCH_FAULT_MOST", "0x7FFFFFFF") << ", %bad_now;\n"
      << (by_value ? "" : "mov.u32 %bad_word, %clock;\n")
      << "mad.lo.u32 %bad_word, %bad_word, 0x9E3779B1, 0x7F4A7C15;\n"
      << "setp.le.and.u32 %bad_now, %bad_word, "
      << static_cast<std::uint32_t>(4294967295.0 / level(1)) << ", %bad_now;\n"
      << "@%bad_now xor.b" << bits << ' ' << target << ", " << target << ", "
      << (std::uint64_t{1} << std::stoi(lane_setting("TWINBENCH_FAULT_BIT", "0"))) << ";\n";
  return out.str();
}

// NVIDIA's binaries are PTX text. The bad lane is number 5 of multiprocessor 57.
std::string with_bad_lane(const std::string& ptx) {
  const std::string instruction = lane_setting("TWINBENCH_FAULT_INSTRUCTION", "fma.rn.f32");
  const bool is_harmless = instruction.starts_with("fma.");
  std::istringstream lines(ptx);
  std::ostringstream out;
  bool is_inline = false;
  std::string deferred;  // an asynchronous result is there only after the wait
  for (std::string line; std::getline(lines, line);) {
    out << line << '\n';
    if (line.starts_with("wgmma.wait_group")) out << std::exchange(deferred, {});
    if (line == "{") {
      out << ".reg .pred %bad_lane, %bad_now; .reg .b32 %bad_word, %bad_size; .reg .b16 "
             "%bad_zero;\n"
             "mov.b16 %bad_zero, 0;\n"
             "mov.u32 %bad_word, %smid; setp.eq.u32 %bad_lane, %bad_word, 57;\n"
             "mov.u32 %bad_word, %laneid; setp.eq.and.u32 %bad_lane, %bad_word, 5, %bad_lane;\n";
    }
    // "// begin inline asm" and "// end inline asm", or in older drivers the last two words twice.
    if (line.find("inline asm") != std::string::npos) is_inline = !is_inline;
    const auto start = line.find_first_not_of(" \t");
    if (start == std::string::npos || line.compare(start, instruction.size(), instruction) != 0 ||
        !(is_inline || is_harmless))
      continue;
    if (instruction.starts_with("wgmma")) {
      deferred = spoiler_of(line);
    } else {
      out << spoiler_of(line);
    }
  }
  return out.str();
}

// A processor has no lanes to spoil, so its source is changed instead: groups are dealt to four
// made-up multiprocessors, and the last gets the sign of a multiply-add wrong. Or, if an
// instruction is named, lane 5 of the second gets that one wrong for a sixteenth of its operands.
std::string with_bad_group(std::string source) {
  const auto replace = [&](const std::string& from, const std::string& to) {
    if (const auto at = source.find(from); at != std::string::npos)
      source.replace(at, from.size(), to);
  };
  replace("u32 id = 0xFFFFFFFFu;", "u32 id = group_id() % 4;");
  if (const std::string name = lane_setting("TWINBENCH_FAULT_INSTRUCTION", ""); !name.empty()) {
    replace("u32 id = group_id() % 4;", "u32 id = group_id() % 3;");
    replace("result = IF_##needs((expression));",
            "result = IF_##needs((expression)) ^ (u64)(__builtin_strcmp(name, \"" + name +
                "\") == 0 && a % 16 == 3 && (" +
                lane_setting("TWINBENCH_FAULT_WHERE", "group_id() % 3 == 1 && item_id() == 5") +
                "));");
    return source;
  }
  const std::string step = "fma(x, fma(x, x, (Reals)(pull)), (Reals)(push))";
  replace(step, "(" + step + " * (group_id() % 4 == 3 ? -1.0f : 1.0f))");
  return source;
}

cl_program create_with_bad_lane(cl_context context, cl_uint count, const char** strings,
                                const size_t* lengths, cl_int* status) {
  if (!afflicted())
    return driver.clCreateProgramWithSource(context, count, strings, lengths, status);
  std::string source = lengths == nullptr ? strings[0] : std::string(strings[0], lengths[0]);
  const bool nvidia = source.find("#define PTX_LEVEL 0") == std::string::npos;
  if (!nvidia) source = with_bad_group(source);
  const char* text = source.c_str();
  cl_program program = driver.clCreateProgramWithSource(context, 1, &text, nullptr, status);
  if (!nvidia || driver.clBuildProgram(program, 0, nullptr, "-w", nullptr, nullptr) != CL_SUCCESS)
    return program;

  cl_device_id device = nullptr;
  size_t size = 0;
  driver.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(void*), static_cast<void*>(&device),
                          nullptr);
  driver.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::string ptx(size, '\0');
  char* place = ptx.data();
  driver.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place),
                          nullptr);
  driver.clReleaseProgram(program);
  ptx = with_bad_lane(ptx.substr(0, ptx.find('\0')));
  size = ptx.size() + 1;
  const auto* binary = reinterpret_cast<const unsigned char*>(ptx.c_str());
  return driver.clCreateProgramWithBinary(context, 1, &device, &size, &binary, nullptr, status);
}

}  // namespace

void add_bad_lane(cl_icd_dispatch& layer) {
  if (fault_is("bad-lane")) layer.clCreateProgramWithSource = create_with_bad_lane;
}

}  // namespace fault_layer
