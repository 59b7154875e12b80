#include "tools/cli/commands/viewer_page.h"

#include "services/rules/viewer_page.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

namespace scoresheet::cli {
namespace {

class RulesViewerCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("GAME", game_, "The game's name");
    arguments.Text("--version V", version_, "By default, the newest");
    arguments.Path("--set FILE", path_, "Store this HTML page, in place of any before");
    arguments.Switch("--remove", remove_, "Remove the page");
    arguments.Exclude("--set", "--remove");
  }

  absl::StatusOr<Exit> Run() override {
    if (path_.empty() && !remove_) return Show();
    auto request = Ask<v1::SetViewerPageRequest>();
    if (!remove_) {
      ASSIGN_OR_RETURN(*request.mutable_html(), ReadViewerPage(path_));
    }
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto stored, client().Call(request));
    PrintResult(JsonLine().Add("name", game_).AddFields(stored), "{} the viewer of {}, version {}.",
                remove_ ? "Removed" : "Stored", game_, stored.version());
    return Exit::kOk;
  }

 private:
  template <typename Request>
  Request Ask() const {
    Request request;
    request.set_game(game_);
    request.set_version(version_);
    return request;
  }

  absl::StatusOr<Exit> Show() {
    RETURN_IF_ERROR(Connect(StoreUse::kIfAny));
    ASSIGN_OR_RETURN(const auto page, client().Call(Ask<v1::GetViewerPageRequest>()));
    if (page.html().empty()) {
      return Refuse(v1::REASON_UNKNOWN_NAME, "this version of {} has no viewer", game_);
    }
    PrintItem(page, [](const auto& item) { Write(item.html()); });
    return Exit::kOk;
  }

  std::string game_;
  std::string version_;
  std::string path_;
  bool remove_ = false;
};

}  // namespace

absl::StatusOr<std::string> ReadViewerPage(const std::string& path) {
  ASSIGN_OR_RETURN(std::string html, ReadTextFile(path, "a viewer page", kViewerPageBytes));
  if (html.find('<') == std::string::npos) return Invalid("{}: expected an HTML page", path);
  return html;
}

void AddViewerPage(CommandLine& commands) {
  commands.Add("rules viewer", "Print, store or remove the page that draws a game in the console",
               "rules viewer nim --set viewer.html", std::make_unique<RulesViewerCommand>());
}

}  // namespace scoresheet::cli
