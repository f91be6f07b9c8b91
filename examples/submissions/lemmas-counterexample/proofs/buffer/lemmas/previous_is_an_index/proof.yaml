schema: oss-fuzz-theorems/proof/1
proves: buffer/lemmas/previous_is_an_index
