// The kernel of ../kernels.cu for rows with more columns than a group has work-items, which then
// indexes their text half as often.
#define COLUMNS_OF_ITEM 2
#define MOST_REGISTERS 96
#include "workloads/text/kernels.cu"
