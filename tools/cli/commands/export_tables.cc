#include "tools/cli/commands/export_tables.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "google/protobuf/util/time_util.h"
#include "services/telemetry/facts.h"
#include "services/telemetry/retractions.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/commands/stats_options.h"
#include "tools/cli/commands/totals.h"
#include "tools/cli/table_file.h"

namespace scoresheet::cli {
namespace {

// A match is read whole before any row is written, so that the four tables have all of it or none.
struct WholeMatch {
  v1::Match match;
  v1::StatsGroup group;
  bool counted = false;
  std::vector<v1::Event> events;
  std::vector<v1::MatchEffect> effects;
};

Cell TimeCell(const google::protobuf::Timestamp& time) {
  const int64_t ms = google::protobuf::util::TimeUtil::TimestampToMilliseconds(time);
  return absl::FormatTime("%E4Y-%m-%d %H:%M:%E3S", absl::FromUnixMillis(ms), absl::UTCTimeZone());
}

// An enum value's name, in lower case and without its type's.
Cell WordCell(bool known, const std::string& name) { return CellIf(known, EnumWord(name)); }

// Those that begin with `prefix`, without it, as one JSON object.
std::string LabelsJson(const v1::Match& match, const std::string& prefix) {
  JsonLine object;
  for (const auto& [name, value] :
       std::map<std::string, std::string>(match.labels().begin(), match.labels().end())) {
    if (name.starts_with(prefix)) object.Add(name.substr(prefix.size()), value);
  }
  return object.Text();
}

Record MatchRow(const WholeMatch& whole) {
  const v1::Match& match = whole.match;
  const bool counted = whole.counted && std::ranges::any_of(whole.events, &v1::Event::has_action);
  return {{"match", match.match()},
          {"game", match.game()},
          {"version", match.version()},
          {"profile_id", whole.group.profile_id()},
          {"origin", WordCell(true, v1::Origin_Name(match.origin()))},
          {"day", whole.group.day()},
          {"created_at", TimeCell(match.created_at())},
          {"seats", match.seats()},
          {"turns", match.turns()},
          {"finished", match.finished()},
          {"voided", match.voided()},
          {"counted", counted},
          {"end_reason", WordCell(match.finished(), v1::EndReason_Name(match.outcome().reason()))},
          {"end_detail", match.outcome().detail()},
          {"labels", LabelsJson(match, "")},
          {"setup", CellIf(match.setup().has_json(), match.setup().json())}};
}

Record SeatRow(const v1::Match& match, int seat) {
  const v1::Outcome& outcome = match.outcome();
  const bool named = seat < match.players_size() && !match.players(seat).empty();
  return {{"match", match.match()},
          {"seat", seat},
          {"player", named ? Cell(match.players(seat)) : std::nullopt},
          {"won", CellIf(match.finished(),
                         std::ranges::count(outcome.winners(), static_cast<Seat>(seat)) > 0)},
          {"rank", seat < outcome.ranks_size() ? Cell(outcome.ranks(seat)) : std::nullopt},
          {"score", seat < outcome.scores_size() ? Cell::Real(fmt::to_string(outcome.scores(seat)))
                                                 : std::nullopt},
          {"labels", LabelsJson(match, fmt::format("seat{}.", seat))}};
}

Record EventRow(const v1::Match& match, const v1::Event& event) {
  const auto* const body = v1::Event::descriptor()->FindFieldByNumber(event.body_case());
  return {{"match", match.match()},
          {"sequence", event.sequence()},
          {"turn", event.turn()},
          {"seat", CellIf(!event.has_timer(), event.seat())},
          {"sender", WordCell(true, v1::Sender_Name(event.sender()))},
          {"sent_at", CellIf(event.has_at(), TimeCell(event.at()))},
          {"kind", body != nullptr ? Cell(body->name()) : std::nullopt},
          {"body", body != nullptr
                       ? Cell(JsonLine::Object(event.GetReflection()->GetMessage(event, body)))
                       : std::nullopt}};
}

Record EffectRow(const v1::MatchEffect& found, std::optional<int64_t> owner, bool undone) {
  const v1::Effect& effect = found.effect();
  const auto detail = [&effect](std::string_view name) -> Cell {
    for (const v1::Detail& own : effect.details()) {
      if (own.name() == name && own.has_number()) return own.number();
    }
    return std::nullopt;
  };
  return {{"match", found.match()},
          {"sequence", found.sequence()},
          {"turn", found.turn()},
          {"seat", owner ? Cell(*owner) : std::nullopt},
          {"kind", effect.kind()},
          {"source", effect.source()},
          {"target", effect.target()},
          {"value", Cell::Real(ExactValue(effect))},
          {"stage", detail("stage")},
          {"stacks", detail("stacks")},
          {"undone", undone},
          {"reported", effect.reported()},
          {"details", DetailsJson(effect)}};
}

// As much of it as decides whose it is, and what it undoes.
Effect OutlineOf(const v1::Effect& shown) {
  Effect effect{.kind = shown.kind(), .source = shown.source(), .retracts = shown.retracts()};
  if (shown.has_seat()) effect.seat = shown.seat();
  for (const v1::Detail& detail : shown.details()) {
    if (detail.has_number()) effect.details.emplace_back(detail.name(), detail.number());
  }
  return effect;
}

// Each effect goes to the seat for which `stats` counts it.
absl::Status WriteEffects(const WholeMatch& whole, TableFile& table) {
  Retractions retractions;
  for (const v1::MatchEffect& found : whole.effects) {
    if (found.effect().has_retracts())
      retractions.Add(std::array{OutlineOf(found.effect())}, found.turn());
  }
  const UndoneTurns undone_turns = retractions.Undone();
  const uint32_t seats = whole.match.seats();
  int64_t owner = -1;
  FactExtractor extractor({.seats = seats}, [&owner](const Fact& fact) { owner = fact.owner; });
  for (const v1::MatchEffect& found : whole.effects) {
    std::optional<Seat> actor = 0;
    bool undone = false;
    if (found.sequence() > 0) {
      const v1::Event& event = whole.events[found.sequence() - 1];
      actor = event.has_timer() && seats > 1 ? std::nullopt : std::optional(event.seat());
      const bool is_turn = event.has_action() || event.has_leave() ||
                           (event.has_timer() && !event.timer().dropped());
      undone = is_turn && undone_turns.contains(found.turn());
    }
    const std::array effect = {OutlineOf(found.effect())};
    owner = SeatOfEffect(effect[0], actor);
    if (!undone) extractor.Add(effect, found.turn(), actor);
    const bool owned = owner >= 0 && std::cmp_less(owner, seats);
    RETURN_IF_ERROR(
        table.Add(EffectRow(found, owned ? std::optional(owner) : std::nullopt, undone)));
  }
  return absl::OkStatus();
}

class TableExport {
 public:
  explicit TableExport(Client& client) : client_(client) {}

  absl::Status Open(const std::filesystem::path& folder, const std::string& format) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) {
      return CouldNotRun(
          fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
    }
    const auto path = [&](const char* name) { return (folder / name).string() + "." + format; };
    RETURN_IF_ERROR(matches_.Open(path("matches"), format, MatchRow({})));
    RETURN_IF_ERROR(seats_.Open(path("seats"), format, SeatRow({}, 0)));
    RETURN_IF_ERROR(events_.Open(path("events"), format, EventRow({}, {})));
    replaces_ = std::filesystem::exists(path("matches"), error);
    return effects_.Open(path("effects"), format, EffectRow({}, {}, false));
  }

  absl::Status Add(const std::string& id) {
    WholeMatch whole;
    const absl::Status read = Read(id, whole);
    if (ReasonOf(read) == v1::REASON_NOT_ALLOWED && !whole.match.match().empty()) {
      ++withheld_;
      return absl::OkStatus();
    }
    if (!read.ok()) {
      if (!IsFinding(read)) return read;
      exit_ = Report(Within(id, read));
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(matches_.Add(MatchRow(whole)));
    for (int seat = 0; std::cmp_less(seat, whole.match.seats()); ++seat) {
      RETURN_IF_ERROR(seats_.Add(SeatRow(whole.match, seat)));
    }
    for (const v1::Event& event : whole.events)
      RETURN_IF_ERROR(events_.Add(EventRow(whole.match, event)));
    ShowProgress(Count(++exported_, "match", "matches"));
    return WriteEffects(whole, effects_);
  }

  absl::StatusOr<Exit> Finish(Exit listing) {
    exit_ = std::max(exit_, listing);
    if (withheld_ > 0) {
      Remark("Left out {} whose secrets are still in play.", Count(withheld_, "match", "matches"));
    }
    if (exported_ == 0 || (exit_ != Exit::kOk && replaces_)) {
      Remark("{}, so no table is written.",
             exported_ == 0 ? "There is no match to export" : "Some matches could not be read");
      return Exit::kFinding;
    }
    const std::array tables = {&matches_, &seats_, &events_, &effects_};
    for (TableFile* table : tables) RETURN_IF_ERROR(table->Finish());
    for (TableFile* table : tables) RETURN_IF_ERROR(table->Commit());
    Remark("Exported {}.", Count(exported_, "match", "matches"));
    return exit_;
  }

 private:
  absl::Status Read(const std::string& id, WholeMatch& whole) {
    v1::ExportMatchesRequest log;
    log.add_matches(id);
    log.mutable_viewer()->mutable_auditor();
    log.set_bare(true);
    RETURN_IF_ERROR(client_.Stream(log, [&](v1::ExportMatchesResponse&& page) {
      for (v1::ExportItem& item : *page.mutable_items()) {
        if (item.has_error()) return FromError(item.error());
        if (item.has_match()) whole.match = std::move(*item.mutable_match());
        if (item.has_event()) whole.events.push_back(std::move(*item.mutable_event()));
      }
      return absl::OkStatus();
    }));

    v1::ListEffectsRequest effects;
    effects.mutable_filter()->set_match(id);
    effects.mutable_viewer()->mutable_auditor();
    return client_.List(effects, [&](const v1::ListEffectsResponse& page) {
      whole.group = page.group();
      whole.counted = page.counted() && whole.match.finished();
      for (const v1::MatchEffect& found : page.effects()) {
        // An open match may have gone on since its events were read.
        if (found.sequence() <= whole.events.size()) whole.effects.push_back(found);
      }
      return absl::OkStatus();
    });
  }

  Client& client_;
  TableFile matches_;
  TableFile seats_;
  TableFile events_;
  TableFile effects_;
  bool replaces_ = false;
  uint64_t exported_ = 0;
  uint64_t withheld_ = 0;
  Exit exit_ = Exit::kOk;
};

}  // namespace

absl::StatusOr<Exit> ExportTables(Client& client, const MatchSelection& choice,
                                  const std::string& folder, const std::string& format) {
  TableExport tables(client);
  RETURN_IF_ERROR(tables.Open(folder, format));
  Exit listing = Exit::kOk;
  RETURN_IF_ERROR(choice.ForEach(
      client, [&](const std::string& id) { return tables.Add(id); }, listing));
  return tables.Finish(listing);
}

}  // namespace scoresheet::cli
