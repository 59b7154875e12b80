#include <filesystem>

#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

class LibraryCommand : public ClientCommand {
 protected:
  void DeclareName(Arguments& arguments) { arguments.Text("NAME", name_, "The profile's name"); }
  void DeclareOwner(Arguments& arguments) {
    arguments.Text("--owner O", owner_, "A player's library, in place of the caller's own");
    arguments.Switch("--staff", staff_, "That owner is on the staff");
  }

  void DeclareEvict(Arguments& arguments) {
    arguments.Switch("--evict", evict_, "In a full library, delete the oldest without a star");
  }

  template <typename Request>
  Request Named() const {
    Request request;
    request.set_owner(owner_);
    request.set_staff(staff_);
    request.set_name(name_);
    return request;
  }

  absl::StatusOr<Exit> Save(const std::string& game, const v1::Payload& profile, bool starred) {
    auto request = Named<v1::SaveProfileRequest>();
    request.set_game(game);
    *request.mutable_profile() = profile;
    request.set_starred(starred);
    request.set_evict(evict_);
    ASSIGN_OR_RETURN(const auto saved, client().Call(request));
    if (json()) {
      JsonLine().AddFields(saved.profile()).Add("evicted", saved.evicted()).Print();
    } else {
      Say("Saved {}, for {}.", Quote(name_), game);
      if (!saved.evicted().empty()) {
        Say("The library was full, so {} was evicted.", Quote(saved.evicted()));
      }
    }
    return Exit::kOk;
  }

  std::string owner_;
  bool staff_ = false;
  std::string name_;
  bool evict_ = false;
};

class SaveCommand final : public LibraryCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("GAME", game_, "The game's name");
    arguments.Path("FILE", path_, "JSON: what differs from the default profile");
    arguments.Text("--name NAME", name_, "By default, the file's name without its ending");
    arguments.Switch("--star", star_, "Spare it from eviction");
    DeclareEvict(arguments);
    DeclareOwner(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    if (name_.empty()) name_ = std::filesystem::path(path_).stem();
    if (name_ == "-" || !IsUtf8(name_)) return CouldNotRun("give the profile a --name");
    ASSIGN_OR_RETURN(const v1::Payload profile, ReadPayloadFile(path_));
    RETURN_IF_ERROR(Connect(StoreUse::kCreate));
    return Save(game_, profile, star_);
  }

 private:
  std::string game_;
  std::string path_;
  bool star_ = false;
};

class ListProfilesCommand final : public LibraryCommand {
 public:
  void DeclareOptions(Arguments& arguments) override { DeclareOwner(arguments); }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::ListProfilesRequest request;
    request.set_owner(owner_);
    request.set_staff(staff_);
    ASSIGN_OR_RETURN(const auto library, client().Call(request));
    TextTable table{"NAME", "GAME", "STAR", "SAVED (UTC)"};
    for (const v1::SavedProfile& saved : library.profiles()) {
      PrintRow(
          saved, table,
          {saved.name(), saved.game(), saved.starred() ? "*" : "", TimeText(saved.saved_at())});
    }
    Write(table.Take());
    if (!json()) Say("{}.", Count(library.profiles_size(), "profile"));
    return Exit::kOk;
  }
};

// A command on one saved profile.
class SavedProfileCommand : public LibraryCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    DeclareName(arguments);
    DeclareOwner(arguments);
  }
};

class ShowProfileCommand final : public SavedProfileCommand {
 public:
  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto found, client().Call(Named<v1::GetProfileRequest>()));
    PrintItem(found.profile(),
              [](const auto& saved) { Write(PrettyJson(saved.profile().json())); });
    return Exit::kOk;
  }
};

class StarCommand final : public SavedProfileCommand {
 public:
  explicit StarCommand(bool starred) : starred_(starred) {}

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    auto request = Named<v1::StarProfileRequest>();
    request.set_starred(starred_);
    RETURN_IF_ERROR(client().Call(request).status());
    PrintResult(JsonLine().Add("name", name_).Add("starred", starred_), "{} {}.",
                starred_ ? "Starred" : "Took the star off", Quote(name_));
    return Exit::kOk;
  }

 private:
  const bool starred_;
};

class DeleteProfileCommand final : public SavedProfileCommand {
 public:
  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    RETURN_IF_ERROR(client().Call(Named<v1::DeleteProfileRequest>()).status());
    PrintResult(JsonLine().Add("name", name_).Add("deleted", true), "Deleted {}.", Quote(name_));
    return Exit::kOk;
  }
};

class ShareCommand final : public SavedProfileCommand {
 public:
  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto found, client().Call(Named<v1::GetProfileRequest>()));
    v1::CreateShareLinkRequest request;
    request.set_game(found.profile().game());
    request.set_name(name_);
    *request.mutable_profile() = found.profile().profile();
    ASSIGN_OR_RETURN(const auto shared, client().Call(request));
    PrintResult(JsonLine().AddFields(shared), "{}", shared.link());
    return Exit::kOk;
  }
};

class OpenLinkCommand final : public LibraryCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("LINK", *request_.mutable_link(), "What `profile share` printed");
    arguments.Text("--save NAME", name_, "Save it under this name, instead of printing it");
    DeclareEvict(arguments);
    DeclareOwner(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(name_.empty() ? StoreUse::kIfAny : StoreUse::kCreate));
    ASSIGN_OR_RETURN(const auto opened, client().Call(request_));
    if (!name_.empty()) return Save(opened.game(), opened.profile(), /*starred=*/false);
    if (json()) {
      JsonLine().AddFields(opened).Print();
    } else {
      Remark("{}, a profile for {}:", Quote(opened.name()), opened.game());
      Write(PrettyJson(opened.profile().json()));
    }
    return Exit::kOk;
  }

 private:
  v1::OpenShareLinkRequest request_;
};

}  // namespace

void AddProfileLibrary(CommandLine& commands) {
  commands.Add("profile save", "Keep a profile in the library",
               "profile save chess tanks.json --star", std::make_unique<SaveCommand>());
  commands.Add("profile list", "List the library, oldest first", "profile list",
               std::make_unique<ListProfilesCommand>());
  commands.Add("profile show", "Print a saved profile", "profile show tanks > tanks.json",
               std::make_unique<ShowProfileCommand>());
  commands.Add("profile star", "Spare a profile from eviction", "profile star tanks",
               std::make_unique<StarCommand>(true));
  commands.Add("profile unstar", "Take a profile's star off", "profile unstar tanks",
               std::make_unique<StarCommand>(false));
  commands.Add("profile delete", "Delete a saved profile", "profile delete tanks",
               std::make_unique<DeleteProfileCommand>());
  commands.Add("profile share", "Print a link that carries a whole saved profile",
               "profile share tanks", std::make_unique<ShareCommand>());
  commands.Add("profile open", "Print or save the profile in a link",
               "profile open \"$LINK\" --save tanks", std::make_unique<OpenLinkCommand>());
}

}  // namespace scoresheet::cli
