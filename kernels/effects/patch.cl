// Goes before a Quartz Composer kernel.
#include "pocl.cl"

#define __rd __read_only
#define __wr __write_only

// How many elements one of the kernel's array arguments has.
#define get_array_length(array) afield_length_##array
