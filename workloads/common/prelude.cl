// Goes before the sources of every program.

#define GUARD_BYTES 4096  // kGuardBytes
#define PAYLOAD(type, buffer) ((__global type*)((__global uchar*)(buffer) + GUARD_BYTES))
