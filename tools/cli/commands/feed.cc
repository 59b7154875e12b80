#include <string>
#include <vector>

#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"
#include "tools/client/follow.h"

namespace scoresheet::cli {
namespace {

std::string ItemText(const v1::FeedItem& item) {
  switch (item.item_case()) {
    case v1::FeedItem::kCreated:
      return "created";
    case v1::FeedItem::kEvent:
      return fmt::format("event {}, turn {}", item.event().sequence(), item.event().turn());
    case v1::FeedItem::kFinished:
      return "finished: " + OutcomeText(item.finished().outcome(), item.finished());
    case v1::FeedItem::kVoided:
      return "voided";
    case v1::FeedItem::kPruned:
      return "pruned";
    default:
      return "missed: " + item.missed().message();
  }
}

class FeedCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Texts("--game G", games_, "Only the matches of these games");
    arguments.Switch("--only-finished", only_finished_, "Only one item for each match that ends");
    arguments.Switch("--from-now", from_now_, "Skip what is stored already");
    arguments.Text("--cursor C", *request_.mutable_cursor(), "Resume where an earlier run stopped");
    arguments.Switch("--follow", follow_, "Wait for more until Ctrl-C");
    arguments.Switch("--spectator", spectator_, "Show only what is public");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    request_.mutable_games()->Add(games_.begin(), games_.end());
    request_.set_only_finished(only_finished_);
    request_.set_from_now(from_now_);
    if (spectator_) request_.mutable_viewer()->mutable_spectator();

    std::string cursor = request_.cursor();
    const auto print = [&](const v1::StreamFeedResponse& page) {
      cursor = page.cursor();
      Print(page);
      return CheckOutput();
    };
    RETURN_IF_ERROR(follow_ && CanFollow()
                        ? Follow(client(), request_, print, [this] { WarnDisconnected(); })
                        : client().Stream(request_, print));
    if (!cursor.empty()) Remark("To go on from here, pass --cursor {}", cursor);
    return Exit::kOk;
  }

 private:
  // A cursor stands for a whole page, so only the page's last line has it.
  void Print(const v1::StreamFeedResponse& page) const {
    int left = page.items_size();
    for (const v1::FeedItem& item : page.items()) {
      JsonLine line;
      line.AddFields(item);
      if (--left == 0) line.Add("cursor", page.cursor());
      PrintResult(line, "{}  {}  {}", item.match(), item.game(), ItemText(item));
    }
  }

  v1::StreamFeedRequest request_;
  std::vector<std::string> games_;
  bool only_finished_ = false;
  bool from_now_ = false;
  bool follow_ = false;
  bool spectator_ = false;
};

}  // namespace

void AddFeed(CommandLine& commands) {
  commands.Add("feed", "List what happens in all matches, or only how they end",
               "feed --game chess --only-finished", std::make_unique<FeedCommand>());
}

}  // namespace scoresheet::cli
