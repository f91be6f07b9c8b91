/* What Warm_server needs of Linux, and OCaml's libraries do not have. */

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <caml/fail.h>
#include <caml/mlvalues.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

static struct sigaction usual[NSIG];

/* Most of a fork's cost is to copy and free the tables of small pages. Where Linux refuses, they stay small. */
value warm_use_large_pages(value unit) {
  FILE *regions = fopen("/proc/self/maps", "r");
  unsigned long start, end, file;
  char line[512], rights[5];
  while (regions && fgets(line, sizeof line, regions))
    if (sscanf(line, "%lx-%lx %4s %*s %*s %lu", &start, &end, rights, &file) == 4 && rights[1] == 'w' && file == 0)
      madvise((void *)start, end - start, MADV_COLLAPSE);
  if (regions) fclose(regions);

  /* The free part of the minor heap. A fork gets new pages for it sooner than it would copy these. */
  const unsigned long page = sysconf(_SC_PAGESIZE);
  start = ((unsigned long)Caml_state->young_start + page - 1) / page * page;
  end = (unsigned long)Caml_state->young_ptr / page * page;
  if (start < end) {
    madvise((void *)start, end - start, MADV_DONTNEED);
    madvise((void *)start, end - start, MADV_HUGEPAGE);
  }
  return unit;
}

/* An ignored signal is dropped, where a blocked one would be kept. To ignore SIGCHLD would lose the forks' statuses. */
value warm_shut_out_others(value unit) {
  const struct sigaction ignore = {.sa_handler = SIG_IGN};
  if (prctl(PR_SET_DUMPABLE, 0) != 0) caml_failwith("cannot shut out debuggers");
  for (int number = 1; number < NSIG; number++) sigaction(number, number == SIGCHLD ? NULL : &ignore, &usual[number]);
  return unit;
}

value warm_heed_signals(value unit) {
  for (int number = 1; number < NSIG; number++) sigaction(number, &usual[number], NULL);
  return unit;
}

/* The status is as a shell gives it. */
value warm_wait(value process) {
  int status;
  while (waitpid(Int_val(process), &status, 0) < 0)
    if (errno != EINTR) caml_failwith("cannot wait for a fork");
  return Val_int(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}
