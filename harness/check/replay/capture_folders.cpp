#include "harness/check/replay/capture_folders.hpp"

#include <fmt/format.h>

#include "harness/supervisor/context.hpp"
#include "platform/digest.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/input_files.hpp"
#include "results/inquiry/replay/capture_file.hpp"

namespace twinbench::watch {

std::filesystem::path write_capture(const Capture& capture, const Store& store,
                                    const std::filesystem::path& captures) {
  const std::string text = serialize_capture(capture);
  Capture without_witnesses = capture;
  without_witnesses.witnesses.clear();
  const std::string name = fmt::format("{:.80}-{:.8}", file_name_part(capture.kernel),
                                       platform::digest_of(serialize_capture(without_witnesses)));
  const std::filesystem::path whole = captures / name;
  const std::filesystem::path folder =
      std::filesystem::exists(whole) ? whole : captures / ('.' + name);
  std::filesystem::create_directories(folder);
  for (const Blob* blob : blobs_of(without_witnesses))
    platform::replace_file(folder / blob->digest, store.bytes_of(*blob));
  platform::replace_file(folder / kCaptureName, text);
  std::filesystem::rename(folder, whole);
  return whole;
}

std::vector<std::filesystem::path> folders_of_captures(const std::filesystem::path& parent) {
  std::error_code absent;
  if (!std::filesystem::exists(parent, absent)) return {};
  std::vector<std::filesystem::path> folders;
  for (const std::string& name : platform::sorted_names_in(parent.string())) {
    if (!name.starts_with('.') && name != "__MACOSX" &&
        std::filesystem::is_directory(parent / name, absent))
      folders.push_back(parent / name);
  }
  return folders;
}

std::vector<std::filesystem::path> find_captures(const std::filesystem::path& given) {
  std::error_code absent;
  if (given.filename() == kCaptureName) return {given.parent_path()};
  if (std::filesystem::exists(given / kCaptureName, absent)) return {given};
  const std::filesystem::path parent =
      std::filesystem::is_directory(given / kCapturesFolder, absent) ? given / kCapturesFolder
                                                                     : given;
  std::vector<std::filesystem::path> folders = folders_of_captures(parent);
  if (folders.empty())
    throw InputError(
        fmt::format("{}: holds no {}, and no folder of one", given.string(), kCaptureName));
  return folders;
}

Capture read_description(const std::filesystem::path& folder) {
  constexpr std::uint64_t kMostBytes = 64 << 20;
  const std::filesystem::path file = folder / kCaptureName;
  const std::string text = platform::read_text(file, kMostBytes);
  try {
    return parse_capture(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

void read_blobs(Capture& capture, const std::filesystem::path& folder, Store& store) {
  for (Blob* blob : blobs_of(capture)) {
    const std::string file = (folder / blob->digest).string();
    const platform::FileStamp stamp = platform::status_of(file).stamp;
    if (stamp.size != blob->bytes) {
      throw InputError(fmt::format("{}: is damaged: it has {} bytes, and should have {}", file,
                                   stamp.size, blob->bytes));
    }
    const auto kept = store.keep(blob->bytes, [&](std::span<char> to) {
      platform::read_part(file, stamp, 0, to);
      return true;
    });
    if (!kept) throw EnvironmentError(file + ": does not fit the host's memory");
    if (kept->digest != blob->digest)
      throw InputError(file + ": is damaged: its digest is not its name");
    *blob = *kept;
  }
}

}  // namespace twinbench::watch
