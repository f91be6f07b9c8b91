schema: oss-fuzz-theorems/proof/1
proves: buffer/lemmas/next_undoes_previous
