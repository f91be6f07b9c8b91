/* Rocq looks at thousands of files for one that has many dependencies, each by its whole path. Where the image is on FUSE,
   every such path costs a round trip for its first slash. The linker sends OCaml's calls here, which start from /in. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include <caml/mlvalues.h>

static const char root[] = "/in/";
static int inputs = -1;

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

int __wrap_stat64(const char *path, struct stat64 *found) {
  const int start = start_of(&path);
  return fstatat64(start, path, found, 0);
}

int __wrap_open64(const char *path, int flags, mode_t mode) {
  const int start = start_of(&path);
  return openat64(start, path, flags, mode);
}
