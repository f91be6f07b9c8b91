schema: oss-fuzz-theorems/proof/1
proves: buffer/lemmas/room_never_wraps
