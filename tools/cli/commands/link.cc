#include <algorithm>

#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/duration.h"

namespace scoresheet::cli {
namespace {

class LinkCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", *request_.mutable_match(), "The id of a finished match");
    arguments.Text("--console URL", console_, "The address at which people reach the console");
    arguments.Require("--console");
    arguments.Text("--ttl TIME", lifetime_, "How long it lasts, in s, m, h or d");
  }

  absl::StatusOr<Exit> Run() override {
    const auto lifetime = ParseDurationOption("--ttl", lifetime_);
    if (!lifetime.ok()) return CouldNotRun(MessageOf(lifetime.status()));
    request_.set_lifetime_s(std::min<int64_t>(absl::ToInt64Seconds(*lifetime), UINT32_MAX));
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto made, client().Call(request_));
    const std::string link = console_ + (console_.ends_with('/') ? "" : "/") + made.fragment();
    PrintResult(JsonLine().Add("link", link).AddFields(made), "{}", link);
    if (!json()) Remark("Anyone may open it until {}.", TimeText(made.expires_at()));
    return Exit::kOk;
  }

 private:
  v1::CreateReplayLinkRequest request_;
  std::string console_;
  std::string lifetime_ = "7d";
};

}  // namespace

void AddLink(CommandLine& commands) {
  commands.Add("link", "Make a link to a finished match's replay, which expires",
               "link m1 --console https://replays.example.com --ttl 30d",
               std::make_unique<LinkCommand>());
}

}  // namespace scoresheet::cli
