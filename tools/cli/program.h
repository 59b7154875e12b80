// The whole `scoresheet` command line as a function, for a studio's own program:
//
//   int main(int argc, char** argv) { return scoresheet::cli::Main(argc, argv, {MyRules()}); }

#pragma once

#include <memory>
#include <vector>

#include "engine/core/registry.h"

namespace scoresheet::cli {

// Runs the command that the arguments name, and returns the exit status. Every command knows
// `more_games` beside the built-in ones. Give a game's versions from oldest to newest.
int Main(int argc, char** argv, const std::vector<std::shared_ptr<const Ruleset>>& more_games = {});

// The games compiled into this program.
const Registry& Games();

}  // namespace scoresheet::cli
