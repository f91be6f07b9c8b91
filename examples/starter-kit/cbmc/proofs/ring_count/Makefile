PROOF_UID = ring_count
HARNESS_ENTRY = ring_count_harness
PROJECT_SOURCES += $(SRCDIR)/src/ring.c
MAX_CAPACITY = 4
UNWINDSET += ring_count.0:$(shell echo $$(($(MAX_CAPACITY) + 1)))

include ../Makefile.common
