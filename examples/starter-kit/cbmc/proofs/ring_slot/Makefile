PROOF_UID = ring_slot
HARNESS_ENTRY = ring_slot_harness
PROJECT_SOURCES += $(SRCDIR)/src/ring.c

include ../Makefile.common
