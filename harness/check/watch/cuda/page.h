#pragma once

// What the watcher and its kernels share. A page of memory has at most kPageBytes.
struct Page {
  unsigned long long address;
  unsigned long long first_word;  // in its memory
  unsigned bytes;                 // a variable's may be no whole words, at any address
  unsigned memory;                // its number in the capture
  unsigned long long before;      // the address of a copy of what it held
};

// Laid out as the host's Extent.
struct Bounds {
  unsigned long long first, end;
};

enum { kPageThreads = 256, kBlocksOfPage = 32, kMostMultiprocessors = 1024 };
