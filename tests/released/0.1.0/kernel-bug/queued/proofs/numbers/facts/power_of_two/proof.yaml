proves: numbers/facts/power_of_two
