// Building programs, and launching their kernels.

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "backends/identity.hpp"
#include "backends/opencl/device.hpp"
#include "backends/opencl/program_cache.hpp"

namespace twinbench::opencl {
namespace {

std::string options_for(const ClDevice& device, const std::string& source) {
  // Drivers print warnings straight to the user's terminal.
  std::string options = "-w";
  // OpenCL C has no word for it.
  constexpr std::string_view kLimit = "\n#define MOST_REGISTERS ";
  if (const auto at = source.find(kLimit); at != std::string::npos && device.info().ptx_level > 0) {
    options += fmt::format(" -cl-nv-maxrregcount={}", std::stoi(source.substr(at + kLimit.size())));
  }
  return options;
}

cl_int build(const cl::Program& program, const ClDevice& device, const std::string& source) {
  return program.build({device.handle()}, options_for(device, source).c_str());
}

std::optional<cl::Program> load_binary(const ClDevice& device, const std::string& source,
                                       const std::string& binary) {
  cl_int status = CL_SUCCESS;
  const cl::Program::Binaries binaries = {{binary.begin(), binary.end()}};
  cl::Program program(device.context(), {device.handle()}, binaries, nullptr, &status);
  if (status != CL_SUCCESS || build(program, device, source) != CL_SUCCESS) return std::nullopt;
  return program;
}

cl::Program compile(const ClDevice& device, const std::string& source) {
  auto program = create<cl::Program>("clCreateProgramWithSource", device.context(), source, false);
  const cl_int status = build(program, device, source);
  if (status == CL_SUCCESS) return program;
  if (status == CL_COMPILER_NOT_AVAILABLE) check(status, "clBuildProgram", __FILE_NAME__, __LINE__);

  constexpr std::size_t kMostLogBytes = 2000;
  std::string log;
  if (program.getBuildInfo(device.handle(), CL_PROGRAM_BUILD_LOG, &log) != CL_SUCCESS) log.clear();
  log = trim_driver_text(log).substr(0, kMostLogBytes);
  throw DeviceError(DeviceError::Kind::build,
                    fmt::format("clBuildProgram failed: {}{}{}", status_name(status),
                                log.empty() ? "" : ": ", log));
}

// Empty if the driver gives none.
std::string binary_of(const cl::Program& program) {
  cl::Program::Binaries binaries;
  if (program.getInfo(CL_PROGRAM_BINARIES, &binaries) != CL_SUCCESS) return {};
  const auto own = std::ranges::find_if(binaries, [](const auto& one) { return !one.empty(); });
  return own == binaries.end() ? "" : std::string(own->begin(), own->end());
}

// NVIDIA's binaries are PTX text, in which the dialect's SM_90A has left comments.
constexpr std::string_view kOpeningMark = "/*sm_90a\n", kClosingMark = "\nsm_90a*/";

std::string for_sm_90a(std::string ptx) {
  boost::erase_all(ptx, kOpeningMark);
  boost::erase_all(ptx, kClosingMark);
  boost::replace_first(ptx, ".target sm_90", ".target sm_90a");
  return ptx;
}

cl::Program load_or_compile(const ClDevice& device, const std::string& source) {
  const CachedProgram cached(device.info(), source);
  if (const auto binary = cached.load()) {
    if (auto program = load_binary(device, source, *binary)) return std::move(*program);
  }
  cl::Program program = compile(device, source);
  std::string binary = cached.enabled() || device.info().ptx_level == 90 ? binary_of(program) : "";
  if (binary.find(kOpeningMark) != std::string::npos) {
    binary = for_sm_90a(std::move(binary));
    auto whole = load_binary(device, source, binary);
    if (!whole)
      throw DeviceError(DeviceError::Kind::build, "clBuildProgram refuses Hopper's instructions");
    program = std::move(*whole);
  }
  if (cached.enabled() && !binary.empty()) cached.store(binary);
  return program;
}

class ClKernel final : public LoadedKernel {
 public:
  ClKernel(ClDevice& device, BuiltProgram& built, const std::string& name)
      : device_(device),
        built_(built),
        name_(name),
        kernel_(create<cl::Kernel>("clCreateKernel", built.program, name.c_str())),
        parameters_(info_of<cl_uint>(kernel_, CL_KERNEL_NUM_ARGS)) {}

  std::uint64_t max_group_size(std::size_t dimension) const override {
    const cl::Device& device = device_.handle();
    std::size_t limit = 0;
    TWINBENCH_CL_CHECK(kernel_.getWorkGroupInfo(device, CL_KERNEL_WORK_GROUP_SIZE, &limit));
    const auto limits = info_of<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    return std::max<std::size_t>(1, std::min(limit, limits.at(dimension)));
  }

  unsigned ptx_level() const override { return device_.info().ptx_level; }

  void enqueue(const Grid& grid, std::span<const Argument> arguments) override {
    // OpenCL would launch with whatever an earlier launch had left in the others.
    if (arguments.size() + (grid.local_bytes > 0 ? 1 : 0) != parameters_) {
      throw std::logic_error(fmt::format("{} has {} parameters in kernels.cl", name_, parameters_));
    }
    cl_uint index = 0;
    for (const auto& [buffer, value] : arguments) {
      if (buffer != nullptr) {
        TWINBENCH_CL_CHECK(kernel_.setArg(index++, ClBuffer::of(*buffer)));
      } else {
        TWINBENCH_CL_CHECK(kernel_.setArg(index++, value.size(), value.data()));
      }
    }
    if (grid.local_bytes > 0) TWINBENCH_CL_CHECK(kernel_.setArg(index, grid.local_bytes, nullptr));
    device_.enqueue_kernel(kernel_, grid, may_compile(grid));
  }

 private:
  // CPU drivers compile at the first launch of each shape; PoCL does so again for a large grid.
  bool may_compile(const Grid& grid) {
    constexpr std::uint64_t kLargeGrid = 65535;
    const bool large = grid.groups * grid.group_size >= kLargeGrid;
    return device_.info().type == DeviceType::cpu &&
           built_.launched.emplace(name_, grid.group_size, grid.group_height, large).second;
  }

  ClDevice& device_;
  BuiltProgram& built_;
  std::string name_;
  cl::Kernel kernel_;
  cl_uint parameters_;
};

}  // namespace

// NVIDIA's compiler takes seconds and holds up launches meanwhile, but part of its work goes on in
// several threads at once.
void ClDevice::expect(const Program& program, const std::string& definitions) {
  const std::string source = definitions + std::string(program.opencl_source);
  if (info_.ptx_level == 0 || programs_.contains(source)) return;
  BuiltProgram& built = programs_[source];
  if (CachedProgram(info_, source).exists()) return;
  built.coming = std::async(std::launch::async | std::launch::deferred, [this, source] {
    const Compilation compilation;
    return load_or_compile(*this, source);
  });
}

std::unique_ptr<LoadedKernel> ClDevice::load(const Program& program, const std::string& definitions,
                                             const std::string& kernel) {
  const Compilation compilation;
  const std::string source = definitions + std::string(program.opencl_source);
  BuiltProgram& built = programs_[source];
  if (built.coming.valid()) built.program = built.coming.get();
  if (built.program() == nullptr) built.program = load_or_compile(*this, source);
  return std::make_unique<ClKernel>(*this, built, kernel);
}

}  // namespace twinbench::opencl
