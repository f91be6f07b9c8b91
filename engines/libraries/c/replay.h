/* Goes ahead of each file in the replay of a failure. It gives CBMC's intrinsics a native meaning. */
#define PROOFHOUSE_REPLAY

void proofhouse_check(int holds, const char *what, const char *file, int line);
void proofhouse_assume(int holds);
int proofhouse_is_allocated(const void *start, __SIZE_TYPE__ size);

#define malloc proofhouse_malloc
#define calloc proofhouse_calloc

/* Stubs define these, which Clang does not allow. */
#define __builtin___memcpy_chk proofhouse_memcpy_chk
#define __builtin___memmove_chk proofhouse_memmove_chk
#define __builtin___memset_chk proofhouse_memset_chk

#define __CPROVER_assume(condition) proofhouse_assume(!!(condition))
#define __CPROVER_assert(condition, what) proofhouse_check(!!(condition), what, __FILE__, __LINE__)
#define __CPROVER_precondition __CPROVER_assert
#define __CPROVER_postcondition __CPROVER_assert
#define __CPROVER_r_ok proofhouse_is_allocated
#define __CPROVER_w_ok proofhouse_is_allocated
#define __CPROVER_rw_ok proofhouse_is_allocated
#define __CPROVER_same_object(left, right) 1
#define __CPROVER_overflow_plus(left, right) __builtin_add_overflow(left, right, &(__typeof__((left) + (right))){0})
#define __CPROVER_overflow_minus(left, right) __builtin_sub_overflow(left, right, &(__typeof__((left) - (right))){0})
#define __CPROVER_overflow_mult(left, right) __builtin_mul_overflow(left, right, &(__typeof__((left) * (right))){0})
#define __CPROVER_size_t __SIZE_TYPE__
#define __CPROVER_bool _Bool
