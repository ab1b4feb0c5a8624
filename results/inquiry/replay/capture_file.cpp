#include "results/inquiry/replay/capture_file.hpp"

#include <fmt/format.h>

#include "results/inquiry/sealed_file.hpp"
#include "results/json/json.hpp"

namespace twinbench::watch {
namespace {

constexpr SealedKind kCaptureFile{kCaptureMark, "capture", "a capture of 'twinbench replay'",
                                  kCaptureFormat};

void require(bool holds, const std::string& what) {
  if (!holds) throw InputError("is damaged: " + what);
}

bool is_digest(const std::string& text) {
  return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

void require_sound(const CapturedArgument& argument, std::size_t index, const Capture& capture) {
  const auto demand = [&](bool holds, const char* what) {
    require(holds, fmt::format("argument {} {}", index, what));
  };
  if (argument.kind == ArgumentKind::sampler)
    demand(argument.sampler.size() == 3, "is a sampler without its three numbers");
  if (argument.kind != ArgumentKind::memory) return;
  demand(argument.memory < capture.memories.size(), "names a memory that is not there");
  const std::uint64_t whole = capture.memories[argument.memory].contents.bytes;
  demand(argument.bytes > 0 && argument.bytes <= whole && argument.offset <= whole - argument.bytes,
         "reaches beyond its memory");
}

void require_sound_for_opencl(const Capture& capture) {
  const std::size_t dimensions = capture.global.size();
  require(dimensions >= 1 && dimensions <= 3 &&
              (capture.local.empty() || capture.local.size() == dimensions) &&
              (capture.offset.empty() || capture.offset.size() == dimensions),
          "its sizes do not have one to three dimensions alike");
  for (const CapturedMemory& memory : capture.memories) {
    require(!memory.contents.digest.empty() && memory.contents.bytes > 0, "a memory is empty");
    require(!memory.image || memory.image->region.size() == 3, "an image lacks its three sizes");
  }
}

void require_sound_for_cuda(const Capture& capture) {
  constexpr std::uint64_t kEndOfAddresses = std::uint64_t{1} << 57, kMostPages = 1 << 22;
  const auto& launch = capture.cuda;
  require(launch && launch->sizes.size() == 7 &&
              (launch->cluster.empty() || launch->cluster.size() == 3),
          "it lacks the sizes of its launch");
  require(!capture.binary.digest.empty(), "it has no code");
  std::uint64_t pages = 0;
  for (const CapturedMemory& memory : capture.memories) {
    require(!memory.pages.empty(), "a memory is empty");
    for (const PageRun& run : memory.pages) {
      const std::uint64_t bytes = run.contents.bytes;
      const bool is_last = &run == &memory.pages.back() && run.times == 1;
      require(!run.contents.digest.empty() && run.times > 0 && run.times <= kMostPages - pages &&
                  (bytes == kPageBytes || (is_last && bytes > 0 && bytes < kPageBytes)),
              "a memory's pages do not fit together");
      pages += run.times;
    }
    require(memory.address < kEndOfAddresses && (memory.address == 0) != memory.variable.empty(),
            "a memory has no place");
  }
}

}  // namespace

std::string serialize_capture(Capture capture) {
  for (Blob* blob : blobs_of(capture)) blob->offset = 0;
  return dump_json(sealed(kCaptureFile, capture)) + '\n';
}

Capture parse_capture(std::string_view text) {
  auto capture = unsealed<Capture>(kCaptureFile, text);
  require(!capture.source.digest.empty() || !capture.binary.digest.empty(), "it has no code");
  if (capture.backend != "cuda" && capture.backend != "opencl")
    throw InputError(fmt::format("is of the backend '{}', which is not replayed", capture.backend));
  capture.backend == "cuda" ? require_sound_for_cuda(capture) : require_sound_for_opencl(capture);
  for (const Blob* blob : blobs_of(capture))
    require(is_digest(blob->digest), "a digest is not 16 hexadecimal digits");
  for (std::size_t index = 0; index < capture.arguments.size(); ++index)
    require_sound(capture.arguments[index], index, capture);
  return capture;
}

}  // namespace twinbench::watch
