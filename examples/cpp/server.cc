// Every `scoresheet` command, with one more game.

#include "pig.h"
#include "tools/cli/program.h"

int main(int argc, char** argv) { return scoresheet::cli::Main(argc, argv, {pig::Rules()}); }
