#include "platform/guest.hpp"

#include <boost/core/demangle.hpp>

namespace twinbench::platform {

std::string demangled(const char* name) {
  // A plain name, such as "f", would be taken for a type's.
  return std::string_view(name).starts_with("_Z") ? boost::core::demangle(name) : name;
}

}  // namespace twinbench::platform
