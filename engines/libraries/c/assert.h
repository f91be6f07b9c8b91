/* Takes the place of the system's header in a replay. As in CBMC, a run goes on past an assertion that fails. */
#undef assert
#define assert(condition) __CPROVER_assert(condition, "assertion " #condition)
#define static_assert _Static_assert
