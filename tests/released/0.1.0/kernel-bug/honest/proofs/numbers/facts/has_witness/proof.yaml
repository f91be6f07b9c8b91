proves: numbers/facts/has_witness
