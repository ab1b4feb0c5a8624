#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace twinbench::platform {

// The start and the end of what a program prints.
class Excerpt {
 public:
  Excerpt(std::size_t head_bytes, std::size_t tail_bytes)
      : head_bytes_(head_bytes), tail_bytes_(tail_bytes) {}
  static Excerpt of_output() { return {16 << 10, 16 << 10}; }

  void add(std::string_view more) {
    text_ += more;
    if (text_.size() <= head_bytes_ + tail_bytes_) return;
    const std::size_t extra = text_.size() - head_bytes_ - tail_bytes_;
    text_.erase(head_bytes_, extra);
    left_out_ += extra;
  }

  std::string text() const {
    if (left_out_ == 0) return text_;
    return std::string(text_).insert(head_bytes_,
                                     fmt::format("\n[{} bytes left out]\n", left_out_));
  }

 private:
  std::size_t head_bytes_, tail_bytes_;
  std::string text_;
  std::uint64_t left_out_ = 0;
};

}  // namespace twinbench::platform
