PROOF_UID = ring_pop
HARNESS_ENTRY = ring_pop_harness
PROJECT_SOURCES += $(SRCDIR)/src/ring.c

include ../Makefile.common
