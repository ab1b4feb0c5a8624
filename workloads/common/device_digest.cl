// GROUP is the largest work-group that a launch uses.

typedef struct {
  ulong digest;
  uint blocks;
  uint nonce;
} DigestRecord;

__kernel void digest_blocks(__global const uchar* word_buffer, __global uchar* record_buffer,
                            ulong begin, ulong end, uint key, uint nonce, uint starts) {
  __global const uint16* blocks = PAYLOAD(const uint16, word_buffer);
  const uint16 lanes = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const uint item = get_local_id(0);
  const ulong share = (end - begin + get_num_groups(0) - 1) / get_num_groups(0);
  const ulong first = begin + get_group_id(0) * share;
  const ulong stop = min(first + share, end);

  ulong8 sums = 0;
  uint count = 0;
  for (ulong at = first + item; at < stop; at += get_local_size(0)) {
    const uint16 words = blocks[at] - key;
    const uint16 spread = ((uint)at * 16 + lanes) * 0x9E3779B1u;
    const uint16 weights = (spread ^ (spread >> 15)) | 1u;
    sums += convert_ulong8(words.lo) * convert_ulong8(weights.lo) +
            convert_ulong8(words.hi) * convert_ulong8(weights.hi);
    ++count;
  }

  __local ulong digests[GROUP];
  __local uint counts[GROUP];
  const ulong4 halves = sums.lo + sums.hi;
  digests[item] = halves.x + halves.y + halves.z + halves.w;
  counts[item] = count;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    ulong digest = 0;
    uint total = 0;
    for (uint other = 0; other < get_local_size(0); ++other) {
      digest += digests[other];
      total += counts[other];
    }
    __global DigestRecord* record = PAYLOAD(DigestRecord, record_buffer) + get_group_id(0);
    record->digest = starts ? digest : record->digest + digest;
    record->blocks = starts ? total : record->blocks + total;
    if (starts) record->nonce = nonce;
  }
}
