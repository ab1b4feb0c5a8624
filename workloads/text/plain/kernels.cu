// The kernel of ../kernels.cu for narrow tables of plain numbers. It first tries to read a task
// without an index (../device/plain_rows.h), which takes more registers and local memory.
#define TRIES_PLAIN_ROWS 1
#define COLUMNS_OF_ITEM 1
#define MOST_REGISTERS 80
#include "workloads/text/kernels.cu"
