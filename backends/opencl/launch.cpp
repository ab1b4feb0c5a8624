#include "backends/opencl/launch.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "backends/identity.hpp"
#include "backends/opencl/device.hpp"
#include "backends/opencl/program_cache.hpp"

namespace twinbench::opencl {

struct Program::State {
  ClDevice& device;
  cl::Program program;
  // Kernel, group shape, and whether the grid is large.
  std::set<std::tuple<std::string, std::array<std::size_t, 2>, bool>> launched;
};

struct Kernel::State {
  std::shared_ptr<Program::State> program;
  std::string name;
  cl::Kernel kernel;
  ~State() { release(kernel); }
};

namespace {

cl_int build(const cl::Program& program, const ClDevice& device, const std::string& options) {
  const DriverCall in_driver;
  return program.build({device.handle()}, options.c_str());
}

std::optional<cl::Program> load_binary(const ClDevice& device, const std::string& binary,
                                       const std::string& options) {
  const DriverCall in_driver;
  cl_int status = CL_SUCCESS;
  const cl::Program::Binaries binaries = {{binary.begin(), binary.end()}};
  cl::Program program(device.context(), {device.handle()}, binaries, nullptr, &status);
  if (status != CL_SUCCESS || build(program, device, options) != CL_SUCCESS) return std::nullopt;
  return program;
}

cl::Program compile(const ClDevice& device, const std::string& source, const std::string& options) {
  auto program = create<cl::Program>("clCreateProgramWithSource", device.context(), source, false);
  const cl_int status = build(program, device, options);
  if (status == CL_SUCCESS) return program;
  if (status == CL_COMPILER_NOT_AVAILABLE) check(status, "clBuildProgram", __FILE_NAME__, __LINE__);

  constexpr std::size_t kMostLogBytes = 2000;
  const DriverCall in_driver;
  std::string log;
  if (program.getBuildInfo(device.handle(), CL_PROGRAM_BUILD_LOG, &log) != CL_SUCCESS) log.clear();
  log = trim_driver_text(log).substr(0, kMostLogBytes);
  throw DeviceError(DeviceError::Kind::build,
                    fmt::format("clBuildProgram failed: {}{}{}", status_name(status),
                                log.empty() ? "" : ": ", log));
}

cl::Program load_or_compile(const ClDevice& device, const std::string& source,
                            const std::string& options) {
  const Compilation compilation;
  const CachedProgram cached(device.info(), source, options);
  if (const auto binary = cached.load()) {
    if (auto program = load_binary(device, *binary, options)) return std::move(*program);
  }
  cl::Program program = compile(device, source, options);
  const DriverCall in_driver;
  cl::Program::Binaries binaries;
  if (cached.enabled() && program.getInfo(CL_PROGRAM_BINARIES, &binaries) == CL_SUCCESS) {
    for (const auto& binary : binaries) {
      if (!binary.empty()) cached.store({binary.begin(), binary.end()});
    }
  }
  return program;
}

}  // namespace

Program::Program(Device& device, std::initializer_list<std::string_view> sources,
                 const std::string& options) {
  auto& native = dynamic_cast<ClDevice&>(device.native());
  std::string source;
  for (const std::string_view part : sources) source.append(part).append("\n");
  // Drivers print warnings straight to the user's terminal.
  const std::string all_options = "-w " + options;
  auto& known = native.programs()[all_options + '\n' + source];
  if (!known) {
    known =
        std::make_shared<State>(State{native, load_or_compile(native, source, all_options), {}});
  }
  state_ = known;
}

Kernel Program::kernel(const char* name) const {
  auto state = std::make_shared<Kernel::State>();
  state->program = state_;
  state->name = name;
  const Compilation compilation;
  state->kernel = create<cl::Kernel>("clCreateKernel", state_->program, name);
  return Kernel(state);
}

std::size_t Kernel::max_group_size(std::size_t dimension) const {
  const cl::Device& device = state_->program->device.handle();
  std::size_t limit = 0;
  TWINBENCH_CL_CHECK(state_->kernel.getWorkGroupInfo(device, CL_KERNEL_WORK_GROUP_SIZE, &limit));
  const auto limits = info_of<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return std::max<std::size_t>(1, std::min(limit, limits.at(dimension)));
}

void Kernel::set(unsigned index, const Buffer& buffer) {
  TWINBENCH_CL_CHECK(state_->kernel.setArg(index, ClBuffer::of(buffer)));
}

void Kernel::set_bytes(unsigned index, std::size_t size, const void* value) {
  TWINBENCH_CL_CHECK(state_->kernel.setArg(index, size, value));
}

void Kernel::enqueue(const Grid& grid) {
  if (grid.groups[0] == 0 || grid.groups[1] == 0) return;
  Program::State& program = *state_->program;
  // CPU drivers compile at the first launch of each shape; PoCL does so again for a large grid.
  constexpr std::size_t kLargeGrid = 65535;
  const bool large = std::max(grid.groups[0] * grid.group_size[0],
                              grid.groups[1] * grid.group_size[1]) >= kLargeGrid;
  const bool may_compile = program.device.info().type == DeviceType::cpu &&
                           program.launched.emplace(state_->name, grid.group_size, large).second;
  program.device.enqueue_kernel(state_->kernel, grid, may_compile);
}

}  // namespace twinbench::opencl
