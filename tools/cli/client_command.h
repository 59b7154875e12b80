// What the commands have in common, with the headers through which they print.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/core/status.h"
#include "tools/cli/access_options.h"
#include "tools/cli/command_line.h"
#include "tools/cli/failure.h"
#include "tools/cli/files.h"
#include "tools/cli/service.h"
#include "tools/client/client.h"
#include "tools/terminal/json_line.h"
#include "tools/terminal/table.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {

// What a command needs of the folder that `--data` names.
enum class StoreUse {
  kIfAny,     // It asks only about rules: a store may hold scripts, but it makes none.
  kExisting,  // A folder without a store is an error.
  kCreate,
};

// A command that answers in text or, with `--json`, in JSON lines.
class JsonCommand : public Command {
 protected:
  void DeclareJson(Arguments& arguments) {
    arguments.Switch("--json", json_, "Print one JSON object a line");
  }
  bool json() const { return json_; }

  // Each prints its first argument under --json. Otherwise it prints a line of text, has `as_text`
  // print the item, or adds a row to the table.
  template <typename... Args>
  void PrintResult(const JsonLine& line, fmt::format_string<Args...> format, Args&&... args) const {
    if (json_) return line.Print();
    Say(format, std::forward<Args>(args)...);
  }
  void PrintItem(const auto& item, const auto& as_text) const {
    if (json_) return JsonLine().AddFields(item).Print();
    as_text(item);
  }
  void PrintRow(const Message& item, TextTable& table, std::vector<std::string> row) const {
    PrintItem(item, [&](const Message&) { table.Add(std::move(row)); });
  }

 private:
  bool json_ = false;
};

// A command with `--server` and `--data`. Either way it talks to a Client.
class ClientCommand : public JsonCommand {
 public:
  void Declare(Arguments& arguments) final;
  absl::Status Explain(const absl::Status& failure) const final;

 protected:
  virtual void DeclareOptions(Arguments& /*arguments*/) {}

  // Call it once the command's own input is known to be good, so that a mistake makes no store.
  absl::Status Connect(StoreUse use);
  Client& client() { return *client_; }
  std::function<std::unique_ptr<ImportCall>()> ImportOpener();  // For an Importer.

  bool local() const { return !data_.empty(); }  // It opened the store itself.

  // Whether new events can arrive. If not, it says why.
  bool CanFollow() const;
  void WarnDisconnected() const;

  // Lets a command go on to its next match after a finding, which is printed and sets `exit`.
  // Any other failure is returned.
  static absl::Status ContinueAfterFinding(const absl::Status& status, Exit& exit);

 private:
  std::string server_ = kDefaultAddress;
  std::string data_;
  CredentialOptions credentials_;

  ScratchFolder scratch_;
  std::unique_ptr<Service> service_;
  std::optional<Client> client_;
};

// Reports a page's `missed_matches`, and sets `exit` if there are any.
void ReportMissed(const google::protobuf::RepeatedPtrField<std::string>& ids, Exit& exit);

// The viewer of a read.
class ViewerOptions {
 public:
  void Declare(Arguments& arguments);
  v1::Viewer Get() const;

 private:
  std::optional<uint32_t> seat_;
  bool spectator_ = false;
  bool as_played_ = false;
};

// Which matches a command is about.
class FilterOptions {
 public:
  void Declare(Arguments& arguments);
  v1::MatchFilter Get() const;

 private:
  std::string game_;
  std::string player_;
  std::map<std::string, std::string> labels_;
  std::string origin_;
  bool finished_ = false;
  bool open_ = false;
  std::string version_;
  std::optional<int64_t> since_ms_;
  std::optional<int64_t> until_ms_;
  std::string ended_by_;
  std::optional<uint32_t> winner_;
  bool no_winner_ = false;
  bool voided_ = false;
  bool not_voided_ = false;
};

// Matches by id, or `--all` that pass a filter.
struct MatchSelection {
  void Declare(Arguments& arguments);
  absl::Status Check() const;
  // A match too damaged to list is reported, and sets `exit`.
  absl::Status ForEach(Client& client,
                       const std::function<absl::Status(const std::string& id)>& visit,
                       Exit& exit) const;

  std::vector<std::string> ids;
  bool all = false;
  FilterOptions filter;
};

}  // namespace scoresheet::cli
