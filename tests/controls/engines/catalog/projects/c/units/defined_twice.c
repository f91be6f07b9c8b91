int leeway;

void harness(void) {
}
