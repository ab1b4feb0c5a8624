#pragma once

// Clones a host loop for wide vectors; the loader picks the one that the processor runs.
#if defined(__x86_64__) && !defined(__clang__) && !defined(_WIN32)
#define TWINBENCH_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TWINBENCH_VECTORISED
#endif
