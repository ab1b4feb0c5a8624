#include <gtest/gtest.h>

#include "harness/hosts/job_place.hpp"
#include "platform/files.hpp"
#include "platform/python_libraries.hpp"

#include <iterator>

#include "platform/digest.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/quantities.hpp"

namespace twinbench {
namespace {

TEST(Quantities, Times) {
  EXPECT_EQ(parse_seconds("", "90"), 90);
  EXPECT_EQ(parse_seconds("", "250ms"), 0.25);
  EXPECT_EQ(parse_seconds("", "1h30m"), 5400);
  for (const char* text : {"", "0", "-1s", "1h30", "inf", "1e3", "1,5s", "5 weeks"}) {
    EXPECT_THROW(parse_seconds("", text), InputError) << text;
  }
}

TEST(Quantities, Sizes) {
  EXPECT_EQ(parse_bytes("", "1.5GiB"), 3U << 29);
  EXPECT_EQ(format_bytes(3U << 29), "1.5 GiB");
  EXPECT_EQ(format_bytes(1023), "1023 B");
}

// Result files of different releases are matched by it.
TEST(Digest, NeverChanges) {
  EXPECT_EQ(platform::digest_of("ones 750x56x56"), "7bd78fe53f5de848");
}

TEST(Files, AFailedReplacementLeavesNoTrace) {
  const platform::ScratchFolder scratch;
  std::filesystem::create_directories(scratch.path() / "taken" / "inside");
  EXPECT_THROW(platform::replace_file(scratch.path() / "taken", "text"), EnvironmentError);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Files, SpecialAndOversizedFilesAreRefused) {
  const platform::ScratchFolder scratch;
  platform::replace_file(scratch.path() / "file", "12345");
  EXPECT_EQ(platform::read_file(scratch.path() / "file", 5), "12345");
  EXPECT_THROW(platform::read_file(scratch.path() / "file", 4), InputError);
  EXPECT_THROW(platform::read_file("/dev/zero", 4), InputError);
}

TEST(PythonLibraries, AreFoundBesideAnInstalledProgram) {
  const platform::ScratchFolder venv;
  const auto library = venv.path() / "lib/python3.12/site-packages/nvidia/nccl/lib/libmade_up.so.2";
  platform::write_new_file(library, "");
  EXPECT_EQ(platform::python_libraries("libmade_up.so.2", venv.path() / "bin/twinbench"),
            std::vector{library});
  EXPECT_TRUE(platform::python_libraries("libmade_up.so.2", "/bin/twinbench").empty());
}

TEST(HostList, IsReadAsSlurmWritesIt) {
  EXPECT_EQ(expand_host_list("gpu[09-10,7],login,r[1-2]n[3]x"),
            (std::vector<std::string>{"gpu09", "gpu10", "gpu7", "login", "r1n3x", "r2n3x"}));
}

}  // namespace
}  // namespace twinbench
