/* Rocq looks at thousands of files for one that has many dependencies, each by its whole path. Where the image is on FUSE,
   every such path costs a round trip for its first slash. The linker sends OCaml's calls here, which start from /in.
   Each look for a library that is not there costs one too, so forks know what their parent has missed. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>

#include <caml/mlvalues.h>

static const char root[] = "/in/", scratch[] = "/tmp/";
/* It is opened in each fork. */
static int inputs = -1;
static void *missed = NULL;

value warm_open_inputs(value unit) {
  inputs = openat(AT_FDCWD, root, O_PATH | O_CLOEXEC);
  return unit;
}

/* Shortens a path, and gives the folder from which it then leads to the same file. */
static int start_of(const char **path) {
  const size_t length = sizeof root - 1;
  if (inputs < 0 || strncmp(*path, root, length) != 0 || (*path)[length] == 0 || (*path)[length] == '/')
    return AT_FDCWD;
  *path += length;
  return inputs;
}

static int compare(const void *one, const void *other) { return strcmp(one, other); }

/* Only these two folders have libraries that differ from step to step. The image is read-only. */
static int is_a_library_of_the_image(const char *path) {
  const char *ending = strrchr(path, '.');
  return path[0] == '/' && ending && strcmp(ending, ".vo") == 0 && strncmp(path, root, sizeof root - 1) != 0 &&
         strncmp(path, scratch, sizeof scratch - 1) != 0;
}

int __wrap_stat64(const char *path, struct stat64 *found) {
  const int is_lasting = is_a_library_of_the_image(path);
  if (is_lasting && tfind(path, &missed, compare)) {
    errno = ENOENT;
    return -1;
  }
  const int start = start_of(&path);
  const int status = fstatat64(start, path, found, 0);
  if (status != 0 && errno == ENOENT && is_lasting && inputs < 0) {
    const char *kept = strdup(path);
    if (kept) tsearch(kept, &missed, compare);
    errno = ENOENT;
  }
  return status;
}

int __wrap_open64(const char *path, int flags, mode_t mode) {
  const int start = start_of(&path);
  return openat64(start, path, flags, mode);
}
