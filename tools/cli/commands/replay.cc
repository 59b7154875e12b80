#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"
#include "tools/client/follow.h"

namespace scoresheet::cli {
namespace {

class ReplayCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", id_, "The id of the match");
    arguments.Switch("--follow", follow_, "Wait for new events until the match ends");
    arguments.Number("--after N", after_, 0, "Skip the first N events");
    arguments.Switch("--brief", brief_, "Leave out the drawing after each turn");
    arguments.Switch("--views", views_, "With --json, give each event the state after it");
    viewer_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    if (views_ && !json()) return CouldNotRun("--views needs --json");
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::StreamMatchRequest request;
    request.set_match(id_);
    request.set_after(after_.value_or(0));
    *request.mutable_viewer() = viewer_.Get();
    request.set_drawings(!json() && !brief_);
    request.set_views(views_);

    const auto print = [this](const v1::StreamMatchResponse& page) {
      if (json()) {
        PrintLines(page);
      } else {
        transcript_.Print(page);
      }
      return CheckOutput();
    };
    RETURN_IF_ERROR(follow_ && CanFollow()
                        ? Follow(client(), request, print, [this] { WarnDisconnected(); })
                        : client().Stream(request, print));
    if (!json()) transcript_.PrintEnding();
    return Exit::kOk;
  }

 private:
  void PrintLines(const v1::StreamMatchResponse& page) const {
    for (const v1::Event& event : page.events()) {
      JsonLine line;
      line.Add("match", id_).AddFields(event, {"digest", "drawing", "stored_body"});
      if (!event.digest().empty()) line.Add("digest", event.digest());
      line.Print();
    }
  }

  std::string id_;
  bool follow_ = false;
  std::optional<uint32_t> after_;
  bool brief_ = false;
  bool views_ = false;
  ViewerOptions viewer_;
  Transcript transcript_;
};

}  // namespace

void AddReplay(CommandLine& commands) {
  commands.Add("replay", "Tell a match event by event, or watch it live", "replay m1 --follow",
               std::make_unique<ReplayCommand>());
}

}  // namespace scoresheet::cli
