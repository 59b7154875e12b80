// Writes a chess match in PGN's export format.

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/core/fold.h"
#include "engine/core/payload.h"
#include "engine/core/registry.h"
#include "engine/core/status.h"
#include "engine/games/chess/chess.h"
#include "engine/games/chess/clock.h"
#include "engine/games/chess/fen.h"
#include "google/protobuf/util/time_util.h"
#include "tools/formats/match_source.h"
#include "tools/formats/pgn_clocks.h"
#include "tools/formats/pgn_endings.h"
#include "tools/formats/pgn_tags.h"
#include "tools/formats/pgn_words.h"

namespace scoresheet {
namespace {

template <typename T>
absl::StatusOr<T> Unwrap(const v1::Payload& payload, std::string_view name) {
  ASSIGN_OR_RETURN(const MessagePtr message,
                   ReadPayload(payload, T::default_instance(), name, limits::kRequestBytes));
  return As<T>(*message);
}

absl::Status CheckPlainChess(const v1::Match& match) {
  constexpr std::string_view kAdvice = "export it as jsonl";
  if (match.game() != "chess") {
    return Invalid("PGN holds only chess, and this is a match of {}; {}", Quote(match.game()),
                   kAdvice);
  }
  ASSIGN_OR_RETURN(auto profile, Unwrap<chess::v1::Profile>(match.profile(), "profile"));
  profile.clear_name();
  if (profile.ByteSizeLong() != 0) return Invalid("PGN cannot hold modifiers; {}", kAdvice);
  if (match.swapped()) return Invalid("PGN cannot hold a profile swap; {}", kAdvice);
  return absl::OkStatus();
}

// The match's setup, with its FEN in full, or that of a Chess960 position that its seed drew.
absl::StatusOr<chess::v1::Setup> StartOf(const v1::Match& match) {
  ASSIGN_OR_RETURN(auto setup, Unwrap<chess::v1::Setup>(match.setup(), "setup"));
  if (!setup.fen().empty() && !match.from_pgn()) {
    ASSIGN_OR_RETURN(const chess::Position start, chess::ParseFen(setup.fen(), setup.chess960()));
    setup.set_fen(chess::ToFen(start));
  }
  if (!setup.chess960() || !setup.fen().empty()) return setup;

  const std::optional<Bytes32> seed = ToBytes32(match.raw_seed());
  if (!seed) {
    return Refuse(v1::REASON_NOT_ALLOWED, "its seed, which drew its position, is for auditors");
  }
  Registry registry;
  chess::Register(registry);
  ASSIGN_OR_RETURN(const Ruleset* const rules, registry.Find(match.game(), match.version()));
  v1::MatchSpec spec;
  *spec.mutable_setup() = match.setup();
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(*rules, spec, *seed));
  ASSIGN_OR_RETURN(const Fold fold, Fold::Start(std::move(terms)));
  ASSIGN_OR_RETURN(const MessagePtr start, fold.game().View(Viewer::Auditor()));
  setup.set_fen(As<chess::v1::State>(*start).fen());
  return setup;
}

// PGN has no escape for a control character, so each becomes a space.
std::string TagLine(const formats::PgnTag& tag) {
  std::string value;
  for (const char c : tag.value) {
    if (c == '"' || c == '\\') value += '\\';
    const bool c1_control = value.ends_with('\xC2') && static_cast<uint8_t>(c) < 0xA0;
    if (c1_control) value.pop_back();
    value += c1_control || absl::ascii_iscntrl(c) ? ' ' : c;
  }
  return fmt::format("[{} \"{}\"]\n", tag.name, value);
}

// Empty if the move has no times.
std::string ClockComment(const chess::v1::Action& action) {
  std::string text;
  if (action.has_clock_ms())
    text += fmt::format(" [%clk {}]", formats::ClockText(action.clock_ms()));
  if (action.has_elapsed_ms()) {
    text += fmt::format(" [%emt {}]", formats::ClockText(action.elapsed_ms()));
  }
  return text.empty() ? text : fmt::format("{{{}}}", text.substr(1));
}

// Words in lines of fewer than 80 characters.
class Paragraph {
 public:
  void Add(std::string_view word) {
    constexpr size_t kColumns = 79;
    const bool fits = text_.size() - line_start_ + 1 + word.size() <= kColumns;
    if (!text_.empty()) text_ += fits ? ' ' : '\n';
    if (!fits) line_start_ = text_.size();
    text_ += word;
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  size_t line_start_ = 0;
};

// The rules' clock, if the events' times alone give it. A fork's stood still until it was made.
std::optional<chess::Clock> ClockOf(const v1::Match& match, const chess::v1::Setup& setup,
                                    std::span<const v1::Event> events) {
  const bool timed = std::ranges::all_of(events, &v1::Event::has_at);
  if (!setup.has_clock() || !timed || match.has_parent()) return std::nullopt;
  return chess::Clock(setup.clock().initial_ms(), setup.clock().increment_ms());
}

absl::StatusOr<Paragraph> Movetext(formats::Ply ply, std::optional<chess::Clock> clock,
                                   std::span<const v1::Event> events) {
  Paragraph moves;
  bool interrupted = true;  // Then Black's move has a number too.
  for (const v1::Event& event : events) {
    if (!event.has_action()) continue;
    ASSIGN_OR_RETURN(auto action, Unwrap<chess::v1::Action>(event.action(), "action"));
    if (action.has_claim_draw()) continue;  // The result says it.
    if (event.description().empty()) {
      return Invalid("event {} came without the description that PGN needs", event.sequence());
    }
    moves.Add(ply.seat() == 0 || interrupted ? ply.Text() + ' ' + event.description()
                                             : event.description());
    if (clock) {
      const chess::Color mover = chess::kColors[ply.seat()];
      clock->Press(mover, google::protobuf::util::TimeUtil::TimestampToMilliseconds(event.at()));
      action.set_clock_ms(clock->left_ms(mover));
    }
    const std::string comment = ClockComment(action);
    interrupted = !comment.empty();
    if (interrupted) moves.Add(comment);
    ply = ply + 1;
  }
  return moves;
}

}  // namespace

absl::Status WritePgn(const v1::Match& match, std::span<const v1::Event> events,
                      std::ostream& out) {
  RETURN_IF_ERROR(CheckPlainChess(match));
  ASSIGN_OR_RETURN(const chess::v1::Setup start, StartOf(match));
  ASSIGN_OR_RETURN(Paragraph moves, Movetext(formats::Ply::First(start.fen()),
                                             ClockOf(match, start, events), events));
  const auto tags = formats::PgnTags::Of(match, start);
  const std::string_view result = tags.Value("Result");
  const bool on_the_clock = match.outcome().detail().starts_with(chess::kTimeout);
  const v1::EndReason reason = on_the_clock ? v1::END_REASON_TIMEOUT : match.outcome().reason();
  const std::string ending = formats::CommentFor(reason, result);
  if (!ending.empty() &&
      formats::ReasonInTermination(tags.Value("Termination"), result) != reason) {
    moves.Add(fmt::format("{{{}}}", ending));
  }
  moves.Add(result);

  for (const formats::PgnTag& tag : tags.all()) out << TagLine(tag);
  out << '\n' << moves.text() << "\n\n";
  return absl::OkStatus();
}

}  // namespace scoresheet
