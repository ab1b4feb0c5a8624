#include "platform/process.hpp"

namespace twinbench::platform {

std::optional<std::string> Channel::receive(double seconds) {
  for (std::size_t searched = 0;;) {
    if (const auto end = received_.find('\n', searched); end != std::string::npos) {
      std::string line = received_.substr(0, end);
      received_.erase(0, end + 1);
      return line;
    }
    searched = received_.size();
    if (closed_ || !read_some(seconds)) return std::nullopt;
  }
}

}  // namespace twinbench::platform
