#include <cstdlib>

#include "platform/errors.hpp"
#include "workloads/delimited/encoding.hpp"
#include "workloads/text/folder_list.hpp"

// A list is refused, or gives names in UTF-8.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace twinbench;
  try {
    for (const auto& folder : text::parse_folder_list({bytes, size}, "list")) {
      if (!delimited::is_utf8(folder.path())) std::abort();
      text::nearest_name(folder.path(), {"ibm", "zürich"});
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
