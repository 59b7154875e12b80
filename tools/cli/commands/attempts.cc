#include <map>
#include <utility>
#include <vector>

#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"
#include "tools/formats/match_source.h"

namespace scoresheet::cli {
namespace {

// "seat 0", "the referee for seat 0 (backend token)".
std::string AttempterText(const v1::Attempt& attempt) {
  const v1::RefusedEvent& event = attempt.event();
  std::string who = fmt::format("seat {}", attempt.has_seat() ? attempt.seat() : event.seat());
  if (event.sender() == v1::SENDER_REFEREE && attempt.role() != v1::ROLE_PLAYER) {
    who = attempt.has_seat() ? "the referee for " + who : "the referee";
  } else if ((!attempt.has_event() || event.kind() == "timer") && !attempt.has_seat()) {
    who = "a caller";
  }
  if (attempt.role() == v1::ROLE_OWNER) return who;
  return fmt::format("{} ({} token)", who, EnumWord(v1::Role_Name(attempt.role())));
}

void PrintAttempt(const v1::Attempt& attempt) {
  const std::string time = TimeText(attempt.at());
  if (attempt.upload()) {
    Say("{}  upload of {}, for {}", time,
        attempt.match().empty() ? "a match with no id" : Quote(attempt.match()), attempt.game());
  } else {
    Say("{}  {}", time, AttempterText(attempt));
  }
  if (const v1::RefusedEvent& event = attempt.event(); !event.kind().empty()) {
    const std::string place = attempt.upload() ? fmt::format("event {}", attempt.events() + 1)
                                               : fmt::format("number {}", event.number());
    Say("    after turn {}, {}: {} {}", attempt.turn(), place, event.kind(), event.body());
  }
  const std::string& reason = v1::Reason_Name(attempt.error().reason());
  Say("    {}: {}", reason.substr(reason.find('_') + 1), attempt.error().message());
}

class AttemptsCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("[MATCH]", *request_.mutable_match(), "The appends refused in this match");
    arguments.Number("--seat S", seat_, 0, "Only this seat's");
    arguments.Text("--player P", player_, "Instead, this player's refused uploads and moves");
    arguments.Switch("--anonymous", anonymous_, "Instead, the refused uploads that name nobody");
    arguments.Switch("--export", export_, "Print only the uploads themselves, as a match file");
    arguments.Exclude("--player", "--anonymous");
    arguments.Exclude("--player", "--seat");
    arguments.Exclude("--anonymous", "--seat");
  }

  absl::StatusOr<Exit> Run() override {
    if (anonymous_ || !player_.empty()) request_.set_player(player_);
    if (seat_) request_.set_seat(*seat_);
    if (request_.has_player() != request_.match().empty()) {
      return CouldNotRun("give one of MATCH, --player and --anonymous");
    }
    if (export_ && !request_.has_player()) {
      return CouldNotRun("--export needs --player or --anonymous");
    }
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    if (export_) return Export();
    RETURN_IF_ERROR(Print(request_));
    Exit exit = Exit::kOk;
    if (!player_.empty()) RETURN_IF_ERROR(PrintPlayersMoves(exit));
    if (!json()) PrintTotal();
    return exit;
  }

 private:
  absl::Status Print(const v1::ListAttemptsRequest& request) {
    return client().List(request, [&](const v1::ListAttemptsResponse& page) {
      for (const v1::Attempt& attempt : page.attempts()) {
        PrintItem(attempt, PrintAttempt);
        ++shown_;
        uint64_t& refused =
            refused_[{request.match(), request.has_player() ? std::nullopt : SeatOf(attempt)}];
        refused = std::max(refused, attempt.ordinal());
      }
      return CheckOutput();
    });
  }

  absl::Status PrintPlayersMoves(Exit& exit) {
    v1::StreamPlayerRecordRequest record;
    record.set_player(player_);
    std::vector<v1::ListAttemptsRequest> seats;
    RETURN_IF_ERROR(client().Stream(record, [&](const v1::StreamPlayerRecordResponse& page) {
      ReportMissed(page.missed_matches(), exit);
      for (const v1::PlayerMatch& entry : page.history()) {
        if (entry.refusals() == 0) continue;
        for (const uint32_t seat : entry.seats()) {
          seats.emplace_back().set_match(entry.match().match());
          seats.back().set_seat(seat);
        }
      }
      return absl::OkStatus();
    }));
    for (const v1::ListAttemptsRequest& seat : seats) {
      if (!json()) Say("In {}:", seat.match());
      RETURN_IF_ERROR(Print(seat));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Exit> Export() {
    Exit exit = Exit::kOk;
    request_.set_content(true);
    RETURN_IF_ERROR(client().List(request_, [&](const v1::ListAttemptsResponse& page) {
      for (const v1::Attempt& attempt : page.attempts()) {
        const auto file = attempt.has_content() ? MatchFileOfUpload(attempt.content())
                                                : Invalid("it was not kept whole");
        if (file.ok()) {
          Write(*file);
          ++shown_;
        } else {
          exit = Report(Within("the upload of " + TimeText(attempt.at()), file.status()));
        }
      }
      return CheckOutput();
    }));
    Remark("Exported {}.", Count(shown_, "refused upload"));
    return exit;
  }

  static std::optional<uint32_t> SeatOf(const v1::Attempt& attempt) {
    return attempt.has_seat() ? std::optional(attempt.seat()) : std::nullopt;
  }

  void PrintTotal() const {
    uint64_t in_all = 0;
    for (const auto& [seat, refused] : refused_) in_all += refused;
    const std::string count = Count(in_all, "refused attempt");
    if (in_all == shown_) {
      Say("{}.", count);
    } else {
      Say("{}, of which {} are kept.", count, Grouped(shown_));
    }
  }

  v1::ListAttemptsRequest request_;
  std::optional<uint32_t> seat_;
  std::string player_;
  bool anonymous_ = false;
  bool export_ = false;

  uint64_t shown_ = 0;
  // By match and seat, kept or not.
  std::map<std::pair<std::string, std::optional<uint32_t>>, uint64_t> refused_;
};

}  // namespace

void AddAttempts(CommandLine& commands) {
  commands.Add("attempts",
               "List the moves refused in a match, or a player's refused moves and uploads",
               "attempts m1 --seat 0", std::make_unique<AttemptsCommand>());
}

}  // namespace scoresheet::cli
