proves: numbers/facts/zero_is_one
