#include "platform/display.hpp"

#include <dxgi1_4.h>
#include <wrl/client.h>

#include <array>
#include <cstring>

#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

DWORD graphics_setting(const char* name, DWORD usual) {
  DWORD value = 0, bytes = sizeof value;
  return ::RegGetValueA(HKEY_LOCAL_MACHINE, R"(SYSTEM\CurrentControlSet\Control\GraphicsDrivers)",
                        name, RRF_RT_REG_DWORD, nullptr, &value, &bytes) == ERROR_SUCCESS
             ? value
             : usual;
}

}  // namespace

std::optional<double> watchdog_seconds() {
  if (graphics_setting("TdrLevel", 3) == 0) return std::nullopt;
  const DWORD seconds = graphics_setting("TdrDelay", 0);
  return seconds == 0 ? 2 : seconds;
}

std::optional<MemoryBudget> memory_budget(const Luid& card) {
  using Microsoft::WRL::ComPtr;
  const auto create = reinterpret_cast<decltype(&CreateDXGIFactory1)>(
      symbol_in(load_library("dxgi.dll"), "CreateDXGIFactory1"));
  LUID luid{};
  std::memcpy(&luid, card.data(), sizeof luid);
  ComPtr<IDXGIFactory4> factory;
  ComPtr<IDXGIAdapter3> adapter;
  DXGI_QUERY_VIDEO_MEMORY_INFO memory{};
  if (create == nullptr || FAILED(create(IID_PPV_ARGS(&factory))) ||
      FAILED(factory->EnumAdapterByLuid(luid, IID_PPV_ARGS(&adapter))) ||
      FAILED(adapter->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &memory)))
    return std::nullopt;
  return MemoryBudget{memory.Budget, memory.CurrentUsage};
}

// A shell would be among the console's processes.
bool has_own_window() {
  std::array<DWORD, 2> processes{};
  DWORD mode = 0;
  return ::GetConsoleProcessList(processes.data(), processes.size()) == 1 &&
         ::GetConsoleMode(::GetStdHandle(STD_INPUT_HANDLE), &mode) != 0;
}

void show_in_browser(const std::filesystem::path& page) {
  ::ShellExecuteW(nullptr, L"open", page.c_str(), nullptr, nullptr, SW_SHOWNORMAL);
}

std::filesystem::path documents_folder() {
  std::array<wchar_t, MAX_PATH> folder{L'.'};
  ::SHGetFolderPathW(nullptr, CSIDL_PERSONAL, nullptr, SHGFP_TYPE_CURRENT, folder.data());
  return folder.data();
}

}  // namespace twinbench::platform
