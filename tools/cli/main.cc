#include "tools/cli/program.h"

// NOLINTNEXTLINE(bugprone-exception-escape): a library that throws ends the program, saying why.
int main(int argc, char** argv) { return scoresheet::cli::Main(argc, argv); }
