// GROUP is the largest work-group that a launch uses.

typedef struct {
  ulong digest;
  uint blocks;
  uint nonce;
} DigestRecord;

// Nothing here takes a vector apart, which Oclgrind cannot follow.
ulong8 weighted(uint8 words, uint index) {
  const uint8 spread = (index + (uint8)(0, 1, 2, 3, 4, 5, 6, 7)) * 0x9E3779B1u;
  return convert_ulong8(words) * convert_ulong8((spread ^ (spread >> 15)) | 1u);
}

__kernel void digest_blocks(__global const uchar* word_buffer, __global uchar* record_buffer,
                            ulong begin, ulong end, uint key, uint nonce, uint starts) {
  __global const uint8* halves = PAYLOAD(const uint8, word_buffer);
  const uint item = get_local_id(0);
  const ulong share = (end - begin + get_num_groups(0) - 1) / get_num_groups(0);
  const ulong first = begin + get_group_id(0) * share;
  const ulong stop = min(first + share, end);

  ulong8 sums = 0;
  uint count = 0;
  for (ulong at = first + item; at < stop; at += get_local_size(0)) {
    sums += weighted(halves[2 * at] - key, (uint)at * 16) +
            weighted(halves[2 * at + 1] - key, (uint)at * 16 + 8);
    ++count;
  }

  __local ulong digests[8 * GROUP];
  __local uint counts[GROUP];
  vstore8(sums, item, digests);
  counts[item] = count;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    ulong digest = 0;
    uint total = 0;
    for (uint other = 0; other < get_local_size(0); ++other) {
      for (uint lane = 0; lane < 8; ++lane) digest += digests[8 * other + lane];
      total += counts[other];
    }
    __global DigestRecord* record = PAYLOAD(DigestRecord, record_buffer) + get_group_id(0);
    record->digest = starts ? digest : record->digest + digest;
    record->blocks = starts ? total : record->blocks + total;
    if (starts) record->nonce = nonce;
  }
}
