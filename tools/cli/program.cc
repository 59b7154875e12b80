#include "tools/cli/program.h"

#include <pthread.h>

#include "absl/synchronization/mutex.h"
#include "engine/core/conformance.h"
#include "engine/core/limits.h"
#include "engine/core/ruleset.h"
#include "engine/core/status.h"
#include "engine/games/builtin.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/failure.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

// Only Main changes it, before any command runs.
Registry& ProgramGames() {
  static Registry games = BuiltinGames();
  return games;
}

// A second ruleset of one name and version would take over the matches of the first.
absl::Status AddGames(const std::vector<std::shared_ptr<const Ruleset>>& games) {
  for (const auto& game : games) {
    const RulesetInfo& info = game->info();
    if (const absl::Status whole = CheckInfo(info); !whole.ok()) {
      return CouldNotRun(MessageOf(whole));
    }
    if (ProgramGames().Find(info.name, info.version).ok()) {
      return CouldNotRun(fmt::format("this program has two rulesets for version {} of {}",
                                     Quote(info.version), Quote(info.name)));
    }
    ProgramGames().Add(game);
  }
  return absl::OkStatus();
}

// A thread's stack otherwise follows `ulimit -s`, and is only 2 MiB where that is unlimited.
void GiveThreadsRoomForScripts() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 8 * limits::kMiB);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

}  // namespace

const Registry& Games() { return ProgramGames(); }

int Main(int argc, char** argv, const std::vector<std::shared_ptr<const Ruleset>>& more_games) {
  // Debian's abseil is built to track the order of all locks, and gRPC takes many for each call.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  GiveThreadsRoomForScripts();
  if (const absl::Status added = AddGames(more_games); !added.ok()) {
    return static_cast<int>(Report(added));
  }
  CommandLine commands;
  for (const auto add :
       {AddDemo,       AddServe,      AddHealth,        AddImport,  AddExport,    AddSimulate,
        AddMatches,    AddState,      AddReplay,        AddFeed,    AddEffects,   AddVerify,
        AddDesync,     AddStats,      AddFacts,         AddSummary, AddRebuild,   AddPreview,
        AddFork,       AddChallenges, AddLink,          AddToken,   AddAccessLog, AddExplain,
        AddDisputes,   AddPlayer,     AddAttempts,      AddEnd,     AddReceipts,  AddCases,
        AddErase,      AddBackup,     AddPrune,         AddMigrate, AddRules,     AddScripts,
        AddViewerPage, AddProfile,    AddProfileLibrary}) {
    add(commands);
  }
  Exit exit = commands.Run(argc, argv);
  ClearProgress();
  if (const absl::Status output = CheckOutput(); !output.ok() && exit != Exit::kCouldNotRun) {
    exit = Report(output);
  }
  return static_cast<int>(exit);
}

}  // namespace scoresheet::cli
