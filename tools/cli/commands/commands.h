// Each command lives in a file of its own, with its arguments and its help.

#pragma once

#include "tools/cli/command_line.h"

namespace scoresheet::cli {

void AddDemo(CommandLine& commands);
void AddServe(CommandLine& commands);
void AddHealth(CommandLine& commands);
void AddImport(CommandLine& commands);
void AddExport(CommandLine& commands);
void AddSimulate(CommandLine& commands);
void AddMatches(CommandLine& commands);
void AddState(CommandLine& commands);
void AddReplay(CommandLine& commands);
void AddFeed(CommandLine& commands);
void AddEffects(CommandLine& commands);
void AddVerify(CommandLine& commands);
void AddDesync(CommandLine& commands);
void AddStats(CommandLine& commands);
void AddFacts(CommandLine& commands);
void AddSummary(CommandLine& commands);
void AddRebuild(CommandLine& commands);
void AddPreview(CommandLine& commands);
void AddChallenges(CommandLine& commands);
void AddLink(CommandLine& commands);
void AddFork(CommandLine& commands);
void AddToken(CommandLine& commands);
void AddAccessLog(CommandLine& commands);
void AddExplain(CommandLine& commands);
void AddDisputes(CommandLine& commands);
void AddPlayer(CommandLine& commands);
void AddEnd(CommandLine& commands);
void AddAttempts(CommandLine& commands);
void AddReceipts(CommandLine& commands);
void AddCases(CommandLine& commands);
void AddErase(CommandLine& commands);
void AddBackup(CommandLine& commands);
void AddPrune(CommandLine& commands);
void AddMigrate(CommandLine& commands);
void AddRules(CommandLine& commands);
void AddScripts(CommandLine& commands);
void AddViewerPage(CommandLine& commands);
void AddProfile(CommandLine& commands);
void AddProfileLibrary(CommandLine& commands);

}  // namespace scoresheet::cli
