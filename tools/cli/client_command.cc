#include "tools/cli/client_command.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "google/protobuf/util/time_util.h"
#include "tools/cli/local_import.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

// gRPC would take anything else as well, and guess at what was meant.
bool IsHostAndPort(const std::string& address) {
  const size_t colon = address.rfind(':');
  if (colon == std::string::npos || colon == 0 || address.find('/') != std::string::npos) {
    return false;
  }
  int port = 0;
  return absl::SimpleAtoi(address.substr(colon + 1), &port) && port > 0 && port <= UINT16_MAX;
}

}  // namespace

void ClientCommand::Declare(Arguments& arguments) {
  DeclareOptions(arguments);
  arguments.Text("--server HOST:PORT", server_, "The service to call");
  arguments.Path("--data DIR", data_, "Open this store instead, with no server");
  arguments.Exclude("--server", "--data");
  credentials_.Declare(arguments);
  DeclareJson(arguments);
}

absl::Status ClientCommand::Connect(StoreUse use) {
  if (data_.empty()) {
    if (!IsHostAndPort(server_)) {
      return CouldNotRun(fmt::format("--server: expected HOST:PORT, found {}", Quote(server_)));
    }
    absl::StatusOr<Client> client = Client::Open(server_, credentials_.Get());
    if (!client.ok()) return CouldNotRun(MessageOf(client.status()));
    client_.emplace(*std::move(client));
    return absl::OkStatus();
  }
  Service::Options options{.data = data_, .create = use == StoreUse::kCreate};
  if (use == StoreUse::kIfAny && IsMissingOrEmpty(data_)) {
    RETURN_IF_ERROR(scratch_.Create());
    options.data = scratch_.path();
    options.create = true;
  }
  ASSIGN_OR_RETURN(service_, Service::Start(options));
  client_.emplace(service_->server().InProcessChannel());
  return absl::OkStatus();
}

std::function<std::unique_ptr<ImportCall>()> ClientCommand::ImportOpener() {
  return [this] { return local() ? OpenLocalImport(service_->api()) : client_->OpenImport(); };
}

absl::Status ClientCommand::Explain(const absl::Status& failure) const {
  if (absl::IsUnauthenticated(failure) && credentials_.Get().token.empty()) {
    return CouldNotRun(
        fmt::format("{} needs a token: set SCORESHEET_TOKEN, or pass --token", server_));
  }
  if (!data_.empty() || !absl::IsUnavailable(failure) ||
      ReasonOf(failure) != v1::REASON_UNSPECIFIED) {
    return failure;
  }
  if (client_ && client_->IsConnected()) {
    return CouldNotRun(fmt::format("{} is up, but cannot serve: {}", server_, MessageOf(failure)));
  }
  // gRPC's message lists each attempt, and ends with the cause.
  std::string_view cause = MessageOf(failure);
  if (const size_t colon = cause.rfind(": "); colon != std::string_view::npos) {
    cause.remove_prefix(colon + 2);
  }
  return CouldNotRun(fmt::format(
      "no answer from {} ({}). Start a server with `scoresheet serve --data DIR`, name another "
      "with --server, or open a store directly with --data DIR. A server with TLS needs --tls or "
      "--tls-ca.",
      server_, cause));
}

bool ClientCommand::CanFollow() const {
  if (!data_.empty())
    Remark("Nothing else can write to a store opened with --data: not following.");
  return data_.empty();
}

void ClientCommand::WarnDisconnected() const {
  Remark("Lost the connection to {}. Waiting to resume; Ctrl-C stops.", server_);
}

absl::Status ClientCommand::ContinueAfterFinding(const absl::Status& status, Exit& exit) {
  if (status.ok() || !IsFinding(status)) return status;
  exit = Report(status);
  return absl::OkStatus();
}

void ReportMissed(const google::protobuf::RepeatedPtrField<std::string>& ids, Exit& exit) {
  for (const std::string& id : ids) {
    Remark("scoresheet: match {} cannot be read, and is left out; `verify` says why", Quote(id));
    exit = Exit::kFinding;
  }
}

void ViewerOptions::Declare(Arguments& arguments) {
  arguments.Number("--seat S", seat_, 0, "See it as the player in this seat, from 0");
  arguments.Switch("--spectator", spectator_, "See only what is public");
  arguments.Exclude("--seat", "--spectator");
  arguments.Switch("--as-played", as_played_, "Keep the secrets of a revealed match too");
}

v1::Viewer ViewerOptions::Get() const {
  v1::Viewer viewer;
  viewer.mutable_auditor();  // A token that is no auditor's narrows it.
  if (seat_) viewer.set_seat(*seat_);
  if (spectator_) viewer.mutable_spectator();
  viewer.set_as_played(as_played_);
  return viewer;
}

void FilterOptions::Declare(Arguments& arguments) {
  arguments.Text("--game G", game_, "Only matches of this game");
  arguments.Text("--version V", version_, "Only this version of that game");
  arguments.Text("--player P", player_, "Only matches with this player");
  arguments.Pairs("--label NAME=VALUE", labels_, "Only matches with this label; may be repeated");
  arguments.Choice("--origin O", origin_, {"live", "imported", "simulated", "forked"},
                   "Only this origin");
  arguments.Switch("--finished", finished_, "Only matches that have ended");
  arguments.Switch("--open", open_, "Only matches that have not");
  arguments.Exclude("--finished", "--open");
  arguments.Time("--since TIME", since_ms_, "Only matches stored from this UTC day or time on");
  arguments.Time("--until TIME", until_ms_, "Only matches stored before it");
  arguments.Choice("--ended-by REASON", ended_by_,
                   {"rules", "resigned", "agreed", "timeout", "abandoned", "declared"},
                   "Only this ending");
  arguments.Number("--winner S", winner_, 0, "Only matches that this seat won");
  arguments.Switch("--no-winner", no_winner_, "Only draws, and lost one-seat games");
  arguments.Exclude("--winner", "--no-winner");
  arguments.Switch("--voided", voided_, "Only matches that a verdict has voided");
  arguments.Switch("--not-voided", not_voided_, "Only the others");
  arguments.Exclude("--voided", "--not-voided");
}

v1::MatchFilter FilterOptions::Get() const {
  v1::MatchFilter filter;
  if (!game_.empty()) filter.set_game(game_);
  if (!player_.empty()) filter.set_player(player_);
  filter.mutable_labels()->insert(labels_.begin(), labels_.end());
  if (v1::Origin origin; v1::Origin_Parse("ORIGIN_" + absl::AsciiStrToUpper(origin_), &origin)) {
    filter.set_origin(origin);
  }
  if (finished_ || open_) filter.set_finished(finished_);
  if (!version_.empty()) filter.set_version(version_);
  using google::protobuf::util::TimeUtil;
  if (since_ms_) *filter.mutable_since() = TimeUtil::MillisecondsToTimestamp(*since_ms_);
  if (until_ms_) *filter.mutable_until() = TimeUtil::MillisecondsToTimestamp(*until_ms_);
  if (v1::EndReason reason;
      v1::EndReason_Parse("END_REASON_" + absl::AsciiStrToUpper(ended_by_), &reason)) {
    filter.set_end_reason(reason);
  }
  if (winner_) filter.set_winner(*winner_);
  filter.set_no_winner(no_winner_);
  if (voided_ || not_voided_) filter.set_voided(voided_);
  return filter;
}

void MatchSelection::Declare(Arguments& arguments) {
  arguments.Texts("[MATCH]", ids, "The ids of the matches");
  arguments.Switch("--all", all, "Every match, or all that the options below choose");
  filter.Declare(arguments);
}

absl::Status MatchSelection::Check() const {
  if (all != ids.empty()) return CouldNotRun("name some matches, or pass --all, but not both");
  if (!all && filter.Get().ByteSizeLong() > 0) {
    return CouldNotRun("--game, --player and the like narrow --all, not a list of matches");
  }
  return absl::OkStatus();
}

absl::Status MatchSelection::ForEach(
    Client& client, const std::function<absl::Status(const std::string& id)>& visit,
    Exit& exit) const {
  for (const std::string& id : ids) RETURN_IF_ERROR(visit(id));
  if (!all) return absl::OkStatus();
  v1::ListMatchesRequest request;
  *request.mutable_filter() = filter.Get();
  return client.List(request, [&](const v1::ListMatchesResponse& page) {
    ReportMissed(page.missed_matches(), exit);
    for (const v1::Match& match : page.matches()) RETURN_IF_ERROR(visit(match.match()));
    return absl::OkStatus();
  });
}

}  // namespace scoresheet::cli
