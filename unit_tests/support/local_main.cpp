// These tests never call MPI_Init, which packing must not need.
#include "support/run_tests.hpp"

int main(int argc, char** argv) { return support::run_tests(argc, argv, true); }
