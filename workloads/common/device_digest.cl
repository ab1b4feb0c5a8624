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

  ulong16 sums = 0;
  uint count = 0;
  for (ulong at = first + item; at < stop; at += get_local_size(0)) {
    const uint16 words = blocks[at] - key;
    const uint16 spread = ((uint)at * 16 + lanes) * 0x9E3779B1u;
    const uint16 weights = (spread ^ (spread >> 15)) | 1u;
    sums += convert_ulong16(words) * convert_ulong16(weights);
    ++count;
  }

  __local ulong digests[GROUP];
  __local uint counts[GROUP];
  digests[item] = sums.s0 + sums.s1 + sums.s2 + sums.s3 + sums.s4 + sums.s5 + sums.s6 + sums.s7 +
                  sums.s8 + sums.s9 + sums.sa + sums.sb + sums.sc + sums.sd + sums.se + sums.sf;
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
