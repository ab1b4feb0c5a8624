#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// For a library that lives in another program's process. Nothing here throws, prints or keeps a
// descriptor open, since that program may close them all.
namespace twinbench::platform {

// The start of an existing file, as memory that other processes share. Null on failure.
void* map_shared_file(const std::string& path, std::size_t bytes);
void unmap_shared_file(void* memory, std::size_t bytes);

// In one piece, whoever else appends.
void append_whole(const std::string& path, std::string_view text);

// If the disk fills, the file is left short.
void write_unless_present(const std::string& path, std::string_view content);

// The definition that this library's own hides; null if there is none.
void* hidden_symbol(const char* name);

// Loads the library, for good. Null if it or the symbol is absent.
void* guest_symbol(const char* library, const char* name);

// A mangled C++ name as its source spells it, or else unchanged.
std::string demangled(const char* name);

int process_number();

}  // namespace twinbench::platform
