/* Where CBMC starts. The assertion is there for the vacuity check to reach. */
void harness(void);

int main(void) {
    harness();
    __CPROVER_assert(1, "the end of the harness");
    return 0;
}
