#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "harness/check/watch/changes.hpp"
#include "harness/check/watch/opencl/workbench.hpp"

namespace twinbench::watch {

// Where its memory lies follows from the round.
class OpenclRig final : public Rig {
 public:
  OpenclRig(Workbench& bench, Capture capture);
  std::vector<ChangeSums> repeat(std::size_t count, std::optional<Placement> placement) override;

 private:
  using Mem = std::shared_ptr<_cl_mem>;
  struct Memory {
    std::string_view contents;
    Mem whole;
    std::size_t margin = 0;  // before the contents, in the whole
    Mem image;               // the whole then holds a copy of it
    Mem before;              // null where the device has no room, and the host's copy serves
    bool is_written = false;
    std::map<std::pair<std::uint64_t, std::uint64_t>, Mem> parts;
  };

  Mem buffer_of(std::size_t bytes);
  void write(cl_mem to, std::size_t offset, std::string_view bytes);
  Memory make_memory(const CapturedMemory& captured);
  void make_image(Memory& memory, const ImageForm& form);
  cl_mem part_of(Memory& memory, std::uint64_t offset, std::uint64_t bytes);
  void set_argument(cl_uint index);
  void keep_copies();
  void copy_image(std::uint32_t number, bool to_image);
  void undo(std::uint32_t number, std::uint32_t slot);

  Workbench& bench_;
  Capture capture_;
  std::uint8_t filling_ = filling_of_round();
  std::shared_ptr<_cl_kernel> kernel_;
  std::vector<Memory> memories_;
  std::vector<std::shared_ptr<_cl_sampler>> samplers_;
  Mem sums_, staging_;
  bool is_first_ = true;
};

}  // namespace twinbench::watch
