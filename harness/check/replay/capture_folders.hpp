#pragma once

#include <filesystem>
#include <vector>

#include "harness/check/watch/store.hpp"

// A capture on disk is a folder: its description, and a file for each blob.
namespace twinbench::watch {

inline constexpr const char* kCapturesFolder = "captures";

// It appears whole or not at all, beside those that `captures` holds already. Throws
// EnvironmentError.
std::filesystem::path write_capture(const Capture& capture, const Store& store,
                                    const std::filesystem::path& captures);

// Those right below `parent`, which need not exist.
std::vector<std::filesystem::path> folders_of_captures(const std::filesystem::path& parent);

// `given` is one capture, a folder of them, or the --out of a replay. These two throw InputError,
// which names the file.
std::vector<std::filesystem::path> find_captures(const std::filesystem::path& given);
Capture read_description(const std::filesystem::path& folder);
// Throws EnvironmentError too, if the store is full.
void read_blobs(Capture& capture, const std::filesystem::path& folder, Store& store);

}  // namespace twinbench::watch
