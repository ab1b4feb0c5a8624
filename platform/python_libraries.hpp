#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace twinbench::platform {

// Where NVIDIA's wheels have put a library of this name: beside `near`, a file that a wheel may
// have installed, and then in the environments of the user's Pythons.
std::vector<std::filesystem::path> python_libraries(const std::string& name,
                                                    const std::filesystem::path& near);

// Those whose names match a shell pattern, as `name` above may be.
std::vector<std::filesystem::path> libraries_in(const std::filesystem::path& folder,
                                                const std::string& pattern);

}  // namespace twinbench::platform
