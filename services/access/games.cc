#include "services/access/games.h"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/core/status.h"
#include "google/protobuf/descriptor.h"
#include "scoresheet/v1/rules_service.pb.h"
#include "services/access/runs.h"
#include "services/base/roles.h"
#include "services/matches/open_seeds.h"
#include "services/matches/unreadable.h"
#include "services/matches/viewers.h"

namespace scoresheet {
namespace {

using google::protobuf::FieldDescriptor;

absl::Status CheckGamesIn(const Caller& caller, const Message& message) {
  for (const char* name : {"game", "games"}) {
    for (const std::string& game : StringsAt(message, name)) {
      if (!game.empty()) RETURN_IF_ERROR(CheckCovers(caller, game));
    }
  }
  return absl::OkStatus();
}

bool Names(const Message& request, std::string_view path) {
  return std::ranges::any_of(StringsAt(request, path), [](const auto& s) { return !s.empty(); });
}

// Null if the request's type has none.
v1::MatchFilter* FilterOf(Message& request) {
  const FieldDescriptor* field = request.GetDescriptor()->FindFieldByName("filter");
  if (field == nullptr || field->message_type() != v1::MatchFilter::descriptor()) return nullptr;
  return static_cast<v1::MatchFilter*>(request.GetReflection()->MutableMessage(&request, field));
}

// An item that is about no game is anybody's. One whose game cannot be told is nobody's.
absl::StatusOr<bool> IsOfOwnGame(const Caller& caller, const MatchRepository& repository,
                                 const Message& item) {
  const bool is_game = item.GetDescriptor() == v1::Ruleset::descriptor();
  if (const auto game = StringsAt(item, is_game ? "name" : "game"); !game.empty()) {
    return caller.Covers(game.front());
  }
  const std::vector<std::string> id = StringsAt(item, "match");
  if (id.empty()) return true;
  const absl::StatusOr<MatchRecord> match = repository.Find(id.front());
  if (absl::IsNotFound(match.status()) || IsUnreadable(match.status())) return false;
  RETURN_IF_ERROR(match.status());
  return caller.Covers(match->header.game());
}

// What is left out of a spectator's or an analyst's lists takes a token that names it.
absl::Status CheckListed(const Caller& caller, const MatchRecord& match) {
  v1::Viewer viewer = caller.role == Role::kSpectator ? SpectatorViewer() : AuditorViewer();
  if (caller.role == Role::kAnalyst) viewer.mutable_analyst();
  if (!caller.match.empty() || !IsUnlisted(viewer, match)) return absl::OkStatus();
  std::string why = "was forked from an open match";
  if (IsSpoiler(match)) {
    why =
        match.challenge_open ? "belongs to an open challenge" : "has a seed that is still in play";
  }
  return Refuse(v1::REASON_NOT_ALLOWED, "match {} {}, so the token must name it", Quote(match.id),
                why);
}

}  // namespace

absl::Status HoldRequestToGames(const Caller& caller, const AccessRule& rule, Message& request) {
  absl::Status status;
  ForEachMessage(request, [&](const Message& part) { status.Update(CheckGamesIn(caller, part)); });
  RETURN_IF_ERROR(status);
  if (rule.games != GameScope::kNamed || Names(request, rule.scope.path)) return absl::OkStatus();

  if (v1::MatchFilter* filter = FilterOf(request)) {
    if (filter->game().empty() && caller.games.size() == 1) filter->set_game(caller.games.front());
    if (!filter->game().empty()) return absl::OkStatus();
  } else if (Names(request, "game") || Names(request, "match")) {
    return absl::OkStatus();
  }
  return Refuse(v1::REASON_NOT_ALLOWED,
                "the token is good only for some games, so {} must name one", rule.method);
}

absl::Status HoldMatchesToGames(const Caller& caller, const MatchRepository& repository,
                                const MatchIds& named) {
  for (const std::string& id : named) {
    RETURN_IF_ERROR(CheckCancelled());
    // An unknown match fails here, or another game could take its id before the handler looks.
    const absl::StatusOr<MatchRecord> match = repository.Find(id);
    const bool any_match = caller.challenge.empty() && !caller.confined_to_games();
    if (IsPruned(match.status()) && (any_match || id == caller.match)) continue;
    // The handler reports these match by match, and an analyst of every game may be told.
    const bool missing = absl::IsNotFound(match.status()) || IsUnreadable(match.status());
    if (missing && any_match && caller.role == Role::kAnalyst) continue;
    RETURN_IF_ERROR(match.status());
    RETURN_IF_ERROR(CheckCoversMatch(caller, id, match->header.game()));
    if (!caller.challenge.empty()) RETURN_IF_ERROR(CheckMayReadRun(repository, caller, *match));
    RETURN_IF_ERROR(CheckListed(caller, *match));
  }
  return absl::OkStatus();
}

absl::Status HoldReplyToGames(const Caller& caller, const MatchRepository& repository,
                              Message& reply) {
  RETURN_IF_ERROR(CheckGamesIn(caller, reply));
  const auto& fields = *reply.GetReflection();
  for (int f = 0; f < reply.GetDescriptor()->field_count(); ++f) {
    const FieldDescriptor* list = reply.GetDescriptor()->field(f);
    if (list->name() == "missed_matches") fields.ClearField(&reply, list);
    if (!list->is_repeated() || list->message_type() == nullptr) continue;
    int kept = 0;
    for (int i = 0; i < fields.FieldSize(reply, list); ++i) {
      ASSIGN_OR_RETURN(const bool own,
                       IsOfOwnGame(caller, repository, fields.GetRepeatedMessage(reply, list, i)));
      if (own) fields.SwapElements(&reply, list, kept++, i);
    }
    while (fields.FieldSize(reply, list) > kept) fields.RemoveLast(&reply, list);
  }
  return absl::OkStatus();
}

}  // namespace scoresheet
