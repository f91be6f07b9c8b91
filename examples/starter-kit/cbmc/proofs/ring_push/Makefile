PROOF_UID = ring_push
HARNESS_ENTRY = ring_push_harness
PROJECT_SOURCES += $(SRCDIR)/src/ring.c $(SRCDIR)/src/warn.c
PROOF_SOURCES += $(CBMC_ROOT)/stubs/warn_stub.c
REMOVE_FUNCTION_BODY += ring_warn

include ../Makefile.common
