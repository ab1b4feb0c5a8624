__kernel void scan_text(__global const uchar* text, __global const Task* tasks, ScanLaunch launch,
                        __global u64* scratch, __local u64* shared, __global uchar* records,
                        __global uchar* partials, __global uchar* bins) {
  const u32 index = launch.first_task + get_group_id(0);
  const Task task = tasks[index];
  scan_task(text, &task, &launch, scratch, shared, PAYLOAD(TaskRecord, records) + index,
            PAYLOAD(Partial, partials), PAYLOAD(u32, bins), get_local_id(0), get_local_size(0));
}
