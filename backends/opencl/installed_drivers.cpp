#include "backends/opencl/installed_drivers.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "backends/identity.hpp"
#include "platform/names.hpp"
#include "platform/system.hpp"

namespace twinbench::opencl {
namespace {

InstalledDriver named_by(const std::filesystem::path& icd_file) {
  std::string line;
  std::getline(std::ifstream(icd_file), line);
  return {trim_driver_text(line), icd_file.string()};
}

std::vector<InstalledDriver> registered_libraries() {
  std::vector<InstalledDriver> libraries;
  std::istringstream listed(platform::environment("OCL_ICD_FILENAMES").value_or(""));
  for (std::string library; std::getline(listed, library, platform::kListSeparator);) {
    libraries.push_back({library, "OCL_ICD_FILENAMES"});
  }

  const std::filesystem::path usual =
      platform::environment("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
  // ocl-icd takes a folder, an .icd file or a library here.
  const std::filesystem::path chosen =
      platform::environment("OCL_ICD_VENDORS").value_or(usual.string());
  std::error_code error;
  if (std::filesystem::is_directory(chosen, error)) {
    std::set<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(chosen, error)) {
      if (entry.path().extension() == ".icd") files.insert(entry.path());
    }
    for (const auto& file : files) libraries.push_back(named_by(file));
  } else if (chosen.extension() == ".icd") {
    libraries.push_back(named_by(chosen.has_parent_path() ? chosen : usual / chosen));
  } else if (chosen != usual) {
    libraries.push_back({chosen.string(), "OCL_ICD_VENDORS"});
  }
  return libraries;
}

std::vector<InstalledDriver> libraries_to_load() {
  if constexpr (!platform::kHasIcdFiles) return {};
  std::vector<InstalledDriver> libraries = registered_libraries();
  const bool chosen =
      platform::environment("OCL_ICD_VENDORS") || platform::environment("OCL_ICD_FILENAMES");
  if (!chosen && std::ranges::none_of(libraries, is_nvidia_driver)) {
    libraries.push_back({kNvidiaLibrary, ""});
  }
  return libraries;
}

}  // namespace

bool is_nvidia_driver(const InstalledDriver& driver) {
  return driver.library.find("nvidia") != std::string::npos;
}

std::vector<InstalledDriver> installed_drivers() {
  constexpr std::array kGpuLibraries = {"nvidia", "amdocl", "igdrcl"};
  std::vector<InstalledDriver> drivers;
  std::set<std::string> seen;
  for (InstalledDriver& driver : libraries_to_load()) {
    const std::string library = driver.library;
    if (library.empty() || !seen.insert(library).second) continue;
    driver.drives_gpus = std::ranges::any_of(
        kGpuLibraries, [&](const char* part) { return library.find(part) != std::string::npos; });
    // ocl-icd reads the first variable and Khronos's loader the second.
    driver.environment = {{"OCL_ICD_VENDORS", library}, {"OCL_ICD_FILENAMES", library}};
    drivers.push_back(std::move(driver));
  }
  return drivers;
}

}  // namespace twinbench::opencl
