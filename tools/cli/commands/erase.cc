#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

namespace scoresheet::cli {
namespace {

class EraseCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("PLAYER", player_, "The player's id");
    arguments.Texts("--label NAME", labels_, "Also erase these labels of the player's matches");
    arguments.Switch("--staff", staff_, "Also erase the member of staff with this id");
    arguments.Switch("--force", force_,
                     "Also erase the id from notes about other people's matches");
    arguments.Switch("--keep-mentions", keep_mentions_, "Leave it in those notes");
    arguments.Exclude("--force", "--keep-mentions");
    arguments.Switch("--dry-run", dry_run_, "Only count, and change nothing");
    arguments.Switch("--no-compact", no_compact_,
                     "Leave the files to a later `scoresheet compact`");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::ErasePlayerRequest request;
    request.set_player(player_);
    request.mutable_labels()->Add(labels_.begin(), labels_.end());
    request.set_staff(staff_);
    request.set_force(force_);
    request.set_keep_mentions(keep_mentions_);
    request.set_dry_run(dry_run_);
    request.set_skip_compaction(no_compact_);
    ASSIGN_OR_RETURN(const auto erased, client().Call(request));

    const bool found = erased.matches() > 0 || erased.other_records() > 0;
    if (json()) {
      JsonLine().AddFields(erased).Print();
    } else if (found) {
      Say("{} {} from {}, with {}, and from {}.", dry_run_ ? "This would erase" : "Erased",
          Quote(player_), Count(erased.matches(), "match", "matches"),
          Count(erased.labels(), "label"), Count(erased.other_records(), "other record"));
    }
    if (erased.matches_unreadable() > 0) {
      Remark(
          "The players and labels of {} do not decode. The id is not in them, but a label of the "
          "player's may be. `verify --all` says which.",
          Count(erased.matches_unreadable(), "match", "matches"));
    }
    if (!found) {
      Remark(
          "No player in the store has the id {}. It must be spelt exactly; for a member of staff, "
          "add --staff.",
          Quote(player_));
      return Exit::kFinding;
    }
    if (erased.matches_named_after_player() > 0) {
      Remark("The name stays in the id of {}: an id cannot be erased.",
             Count(erased.matches_named_after_player(), "match", "matches"));
    }
    if (no_compact_ && !dry_run_) Remark("The files hold the name until `scoresheet compact`.");
    return erased.matches_unreadable() == 0 ? Exit::kOk : Exit::kFinding;
  }

 private:
  std::string player_;
  std::vector<std::string> labels_;
  bool staff_ = false;
  bool force_ = false;
  bool keep_mentions_ = false;
  bool dry_run_ = false;
  bool no_compact_ = false;
};

class CompactCommand final : public ClientCommand {
 public:
  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    RETURN_IF_ERROR(client().Call(v1::CompactRequest()).status());
    PrintResult(JsonLine().Add("compacted", true),
                "Compacted: the store holds nothing that was deleted. If it is in PostgreSQL, "
                "freed pages and WAL keep their bytes until they are used again.");
    return Exit::kOk;
  }
};

}  // namespace

void AddErase(CommandLine& commands) {
  commands.Add("erase", "Remove a player's id and labels from the store and its files", "erase ann",
               std::make_unique<EraseCommand>());
  commands.Add("compact", "Rewrite the store's files, small and free of what was deleted",
               "compact --data store", std::make_unique<CompactCommand>());
}

}  // namespace scoresheet::cli
