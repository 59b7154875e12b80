// Finds the games in PGN, and the main line of each. It does not play the moves: the rules do that
// when the match is imported.

#include <charconv>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "engine/core/status.h"
#include "tools/formats/pgn_clocks.h"
#include "tools/formats/pgn_lexer.h"
#include "tools/formats/pgn_tags.h"
#include "tools/formats/pgn_words.h"
#include "tools/formats/readers.h"

namespace scoresheet::formats {
namespace {

// The number that `text` starts with, or 0.
uint64_t LeadingNumber(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Skips what belongs to no game, such as a title or a row of dashes, and notes it in `read`.
void SkipToGame(PgnLexer& lexer, ReadMatch& read) {
  while (true) {
    switch (const PgnToken& token = lexer.token(); token.kind) {
      case PgnToken::kEnd:
      case PgnToken::kTag:
      case PgnToken::kBadTag:
      case PgnToken::kMove:
      case PgnToken::kFault:
        return;
      case PgnToken::kNumber:
        if (lexer.MoveFollows() || token.text == "1.") return;
        [[fallthrough]];
      case PgnToken::kAnnotation:
      case PgnToken::kJunk:
        if (lexer.LineHoldsGame()) return;
        Note(read, "text between games");
        lexer.SkipLine();
        break;
      default:
        Note(read, token.kind == PgnToken::kComment ? "comments" : "text between games");
        lexer.Advance();
    }
  }
}

// Reads one game. After a fault it reads on to the game's end, so that the next one is not lost.
class PgnGame {
 public:
  PgnGame(TextInput& input, PgnLexer& lexer, ReadMatch& read)
      : input_(input), lexer_(lexer), token_(lexer.token()), read_(read) {}

  // Starts at the game's first token, and stops at the next game's.
  void Read() {
    read_.line = token_.line;
    start_offset_ = token_.offset;
    ReadTags();
    tags_.FillHeader(*read_.match);
    RestoreUtf8(*read_.match->mutable_spec());
    std::string scratch;
    result_tag_ = PlainWord(tags_.Value("Result"), scratch);
    first_ = Ply::First(tags_.Value("FEN"));
    while (ReadMovetext()) lexer_.Advance();
    TakeDoubleForfeit();
    StoreMove();
    if (!clocks_.Settle(tags_.Value("TimeControl"), *read_.match)) {
      Note(read_, "clocks such as 1:30, where nothing shows whether they start with hours");
    }
    Conclude();
    SkipTrailingText();
  }

 private:
  void ReadTags() {
    bool after_blank_line = false;
    for (;; lexer_.Advance()) {
      after_blank_line |= token_.after_blank_line;
      if (token_.kind == PgnToken::kComment) {
        Note(read_, "comments");
      } else if (token_.kind == PgnToken::kBadTag) {
        Fail(input_.Check(token_.text));
        Fail(Invalid("{} is not a tag of the form [Name \"value\"]", Quote(token_.text)));
      } else if (token_.kind != PgnToken::kTag ||
                 StartsNextGame(std::exchange(after_blank_line, false))) {
        return;
      } else if (WithinLimit()) {
        Fail(input_.Check(token_.text));
        Fail(input_.Check(token_.value));
        Fail(tags_.Add(token_.text, token_.value));
      }
    }
  }

  void RestoreUtf8(v1::MatchSpec& spec) {
    if (!read_.status.ok()) return;
    std::vector<std::string*> texts;
    for (std::string& player : *spec.mutable_players()) texts.push_back(&player);
    for (auto& label : *spec.mutable_labels()) texts.push_back(&label.second);
    const absl::Status status = input_.decoder().RestoreUtf8(std::move(texts));
    if (!status.ok()) read_.status = Within(fmt::format("line {}", read_.line), status);
  }

  // Whether the present tag is the next game's, so that this one has neither moves nor a result.
  bool StartsNextGame(bool after_blank_line) const {
    // A fault may have cost this game the tags that would show it.
    if (!read_.status.ok() && after_blank_line && token_.text == "Event") return true;
    return tags_.BelongsToNextGame(token_.text, after_blank_line);
  }

  // Takes one token. False if the movetext ends at it.
  bool ReadMovetext() {
    if (token_.kind == PgnToken::kEnd) return false;
    if (token_.kind == PgnToken::kTag) {
      tags_among_moves_ = tags_among_moves_ || MovesGoOnAfterTags();
      if (!tags_among_moves_) return false;
      FailAtMove(Invalid("the tag {} stands among the moves", Quote(token_.text)));
      return true;
    }
    tags_among_moves_ = false;
    WithinLimit();
    if (token_.kind == PgnToken::kFault) {
      FailAtMove(Invalid("{}", token_.text));
    } else if (token_.kind == PgnToken::kOpen) {
      if (depth_++ == 0) variation_line_ = token_.line;
      Note(read_, "variations");
    } else if (depth_ > 0) {
      if (token_.kind == PgnToken::kClose) --depth_;
    } else {
      return ReadMainLine();
    }
    return true;
  }

  bool ReadMainLine() {
    // "+/-" is an evaluation, unless the Result tag shows that the game was forfeited.
    if ((token_.kind == PgnToken::kAnnotation || token_.kind == PgnToken::kJunk) && forfeited()) {
      result_ = ForfeitResult(token_.text);
      if (!result_.empty()) {
        lexer_.Advance();
        return false;
      }
    }
    switch (token_.kind) {
      case PgnToken::kResult:
        result_ = token_.text;
        lexer_.Advance();
        return false;
      case PgnToken::kMove:
        ReadMove();
        break;
      case PgnToken::kNumber:
        return ReadNumber();
      case PgnToken::kComment:
        ReadComment();
        break;
      case PgnToken::kAnnotation:
        // In "2. N f3" the letter is the piece's.
        if (open_number_line_ != 0 && token_.text.size() == 1 &&
            absl::ascii_isupper(token_.text[0])) {
          FailAtMove(Invalid("{} is not a move", Quote(token_.text)));
        }
        if (!IsPartOfMove(token_.text)) Note(read_, "annotations");
        break;
      case PgnToken::kNullMove:
        FailAtMove(Invalid("{} is a null move, and chess has no pass", Quote(token_.text)));
        break;
      case PgnToken::kClose:
        FailAtMove(Invalid("\")\" closes no variation"));
        break;
      default:
        FailAtMove(input_.Check(token_.text));
        FailAtMove(Invalid("{} is not a move", Quote(token_.text)));
    }
    return true;
  }

  // Files often number their moves wrongly, so a number counts only where it shows that moves are
  // missing, or that two games have run together.
  bool ReadNumber() {
    const uint64_t number = LeadingNumber(token_.text);
    if (number == 1 && moves() >= 2) {
      if (tags_.all().empty()) return false;
      FailAtMove(Invalid("the moves start again from 1, with no result before them"));
    }
    if (number != 1 && moves() == 0 && tags_.Value("FEN").empty()) {
      FailAtMove(Invalid("the game starts at move {}, but has no FEN tag", number));
    }
    open_number_line_ = token_.line;
    has_numbers_ = true;
    return true;
  }

  void ReadMove() {
    StoreMove();
    last_comment_.clear();
    move_has_number_ = std::exchange(open_number_line_, 0) != 0;
    if (!read_.status.ok()) return;
    if (moves() >= limits::kMatchEvents) {
      return FailAtMove(CheckLimit("a match", moves() + 1, limits::kMatchEvents, "events"));
    }
    move_.mutable_move()->assign(token_.text);
    read_.event_lines.push_back(token_.line);
  }

  void ReadComment() {
    if (moves() == 0 || !clocks_.Read(token_.text, moves() - 1, move_)) {
      Note(read_, "comments");
      last_comment_ = token_.text;
    }
  }

  // The last move becomes an event only now, because its clocks follow it.
  void StoreMove() {
    if (static_cast<size_t>(read_.match->events_size()) == moves()) return;
    v1::NewEvent& event = *read_.match->add_events();
    event.set_seat((first_ + (moves() - 1)).seat());
    move_.SerializeToString(event.mutable_action()->mutable_proto());
    move_.clear_clock_ms();
    move_.clear_elapsed_ms();
  }

  // Whether the movetext after this block of tags takes up this game's numbering. Then the tags
  // start no game, and to end this one at them would cut it short.
  bool MovesGoOnAfterTags() {
    if (moves() == 0 || token_.text == "FEN") return false;
    for (std::string_view text = input_.Peek(4 * limits::kKiB); !text.empty();) {
      const std::string_view line = text.substr(0, text.find('\n'));
      if (line.starts_with("[FEN")) return false;
      if (!line.empty() && !line.starts_with('[')) {
        return LeadingNumber(line) > 1 && LeadingNumber(line) == next().move_number();
      }
      text.remove_prefix(std::min(text.size(), line.size() + 1));
    }
    return false;
  }

  // A last "0-0" is either castling or the result of a game that both players lost.
  void TakeDoubleForfeit() {
    if (!read_.status.ok() || !result_.empty() || move_.move() != kDoubleForfeit ||
        move_has_number_ || open_number_line_ != 0) {
      return;
    }
    const uint64_t line = read_.event_lines.back();
    if (ForfeitResult(result_tag_) == kDoubleForfeit) {
      read_.event_lines.pop_back();
      result_ = kDoubleForfeit;
    } else if (has_numbers_ && next().seat() == 1) {
      read_.event_lines.pop_back();
      FailAtMove(Invalid("0-0 may be castling or a result; write O-O, or the tag [Result \"0-0\"]"),
                 line);
    }
  }

  void Conclude() {
    if (depth_ > 0) {
      FailAtMove(Invalid("the variation that starts here is never closed"), variation_line_);
    }
    const std::string_view tagged =
        forfeited() ? ForfeitResult(result_tag_) : StandardResult(result_tag_);
    const bool unplayed = forfeited() && moves() == 0;
    if (result_.empty())
      CheckNotCutShort(/*decided=*/!tagged.empty() && tagged != "*" && !unplayed);
    if (result_.empty() && tagged.empty() && !result_tag_.empty() && result_tag_ != "?") {
      FailAtMove(Invalid("the Result tag {} is not a result", Quote(result_tag_)), last_line());
    }
    if (forfeited() && result_ == "*") result_ = tagged;  // The standard cannot spell a forfeit.
    if (!result_.empty() && !tagged.empty() && tagged != result_) {
      // A "*" only says less, and after a mate the rules decide.
      if (tagged != "*" && result_ != "*" && !move_.move().ends_with('#')) {
        FailAtMove(Invalid("the moves end in {}, but the Result tag says {}", result_, result_tag_),
                   last_line());
      }
      Note(read_, "a Result tag that the end of the moves contradicts");
    }
    // XBoard's engines put their comment after the result.
    if (token_.kind == PgnToken::kComment && !token_.after_blank_line && last_comment_.empty()) {
      last_comment_ = token_.text;
    }
    const std::string_view result = result_.empty() ? tagged : result_;
    if (auto ending = tags_.ToEnding(result, forfeited(), last_comment_)) {
      *read_.match->mutable_result() = *std::move(ending);
    }
  }

  void CheckNotCutShort(bool decided) {
    if (open_number_line_ != 0) {
      FailAtMove(Invalid("the game is cut short after this move's number"), open_number_line_);
    }
    const uint64_t counted = LeadingNumber(tags_.Value("PlyCount"));
    if (decided && counted == 0 && token_.kind == PgnToken::kEnd && !move_.move().ends_with('#')) {
      FailAtMove(Invalid("the game is cut short: the file ends before its result, {}", result_tag_),
                 last_line());
    }
    if (counted > moves() + 1) {  // Whole games are often off by one.
      FailAtMove(Invalid("the game is cut short: no result closes it, and it has {} of the {} "
                         "half-moves in its PlyCount",
                         moves(), counted),
                 last_line());
    }
  }

  // Skips what stands between the result and the next game.
  void SkipTrailingText() {
    for (SkipToGame(lexer_, read_); GoesOnAfterResult(); SkipToGame(lexer_, read_)) {
      FailAtMove(Invalid("the moves go on after the result {}", result_));
      while (ReadMovetext()) lexer_.Advance();
    }
  }

  // A game needs no tags, but after one that has them, it must number its moves from 1.
  bool GoesOnAfterResult() const {
    if (token_.kind == PgnToken::kNumber) {
      return LeadingNumber(token_.text) != 1 && lexer_.MoveFollows();
    }
    return token_.kind == PgnToken::kMove && !tags_.all().empty();
  }

  bool WithinLimit() {
    if (token_.offset - start_offset_ <= limits::kPgnGameBytes) return true;
    FailAtMove(MakeError(v1::REASON_LIMIT_EXCEEDED, kGameTooLong));
    return false;
  }

  void Fail(const absl::Status& cause) {
    if (read_.status.ok() && !cause.ok()) {
      read_.status = Within(fmt::format("line {}", token_.line), cause);
    }
  }

  // `line` is that of the present token, unless it is given.
  void FailAtMove(const absl::Status& cause, uint64_t line = 0) {
    if (!read_.status.ok() || cause.ok()) return;
    read_.status = Within(fmt::format("line {}, {}'s move {}", line != 0 ? line : token_.line,
                                      next().seat() == 0 ? "White" : "Black", next().move_number()),
                          cause);
  }

  bool forfeited() const { return !ForfeitResult(result_tag_).empty(); }
  size_t moves() const { return read_.event_lines.size(); }
  uint64_t last_line() const { return moves() > 0 ? read_.event_lines.back() : read_.line; }
  Ply next() const { return first_ + moves(); }

  TextInput& input_;
  PgnLexer& lexer_;
  const PgnToken& token_;
  ReadMatch& read_;

  uint64_t start_offset_ = 0;
  PgnTags tags_;
  PgnClocks clocks_;
  Ply first_ = Ply::First("");
  chess::v1::Action move_;    // The last one read.
  std::string last_comment_;  // After the last move, unless it holds only clocks.
  std::string result_tag_;
  std::string result_;             // As it stands after the moves.
  uint64_t depth_ = 0;             // Of variations.
  uint64_t variation_line_ = 0;    // Where the outermost open one starts.
  uint64_t open_number_line_ = 0;  // Where a move number stands that no move has followed.
  bool has_numbers_ = false;
  bool move_has_number_ = false;
  bool tags_among_moves_ = false;
};

class PgnReader final : public MatchSource {
 public:
  explicit PgnReader(std::unique_ptr<TextInput> input) : input_(std::move(input)), lexer_(*input_) {
    lexer_.Advance();
  }

  absl::StatusOr<std::optional<ReadMatch>> Next() override {
    ReadMatch read;
    SkipToGame(lexer_, read);
    if (lexer_.token().kind == PgnToken::kEnd) {
      RETURN_IF_ERROR(input_->status());
      // Each game skips what follows it, so this text came before any.
      if (!read.notes.empty()) return Invalid("it holds no PGN game, and is not a match file");
      return std::nullopt;
    }
    PgnGame(*input_, lexer_, read).Read();
    if (lexer_.token().kind == PgnToken::kEnd) RETURN_IF_ERROR(input_->status());
    return read;
  }

  std::string Place(const ReadMatch& read, size_t event_index) const override {
    if (event_index >= read.event_lines.size()) return fmt::format("line {}", read.line);
    std::string place = fmt::format("line {}", read.event_lines[event_index]);
    chess::v1::Setup setup;
    chess::v1::Action action;
    if (event_index < static_cast<size_t>(read.match->events_size()) &&
        setup.ParseFromString(read.match->spec().setup().proto()) &&
        action.ParseFromString(
            read.match->events(static_cast<int>(event_index)).action().proto())) {
      place += fmt::format(", move {} {}", (Ply::First(setup.fen()) + event_index).Text(),
                           action.move());
    }
    return place;
  }

  uint64_t bytes_read() const override { return input_->bytes_read(); }

 private:
  const std::unique_ptr<TextInput> input_;
  PgnLexer lexer_;
};

}  // namespace

std::unique_ptr<MatchSource> NewPgnReader(std::unique_ptr<TextInput> input) {
  return std::make_unique<PgnReader>(std::move(input));
}

}  // namespace scoresheet::formats
