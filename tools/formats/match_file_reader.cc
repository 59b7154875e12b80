// Gathers the lines of a match file into matches.

#include <nlohmann/json.hpp>
#include <set>

#include "engine/core/json.h"
#include "engine/core/status.h"
#include "tools/formats/match_file_lines.h"
#include "tools/formats/readers.h"

namespace scoresheet::formats {
namespace {

// These only bound memory. The service applies the real limits, which count packed bytes and leave
// room for endings.
constexpr size_t kMostEventLines = limits::kMatchEvents + limits::kSeats + 1;
constexpr size_t kMostMatchText = 8 * limits::kMatchBytes;

bool IsAgreed(const v1::NewEvent& event) { return event.end().reason() == v1::END_REASON_AGREED; }

// Whether the match's last event, an AGREED, ends it: it names no seat, or the only one that has
// not offered a draw.
bool EndsInAgreement(const v1::ImportedMatch& match) {
  if (!match.events().rbegin()->has_seat()) return true;
  uint32_t seats = match.spec().seats();
  if (seats == 0) seats = std::max(match.spec().players_size(), 2);
  std::set<uint32_t> offers;
  for (const v1::NewEvent& event : match.events()) {
    seats = std::max(seats, event.seat() + 1);
    if (IsAgreed(event)) offers.insert(event.seat());
    if (event.has_action() && !offers.contains(event.seat())) offers.clear();
  }
  return offers.size() == seats;
}

v1::Sender DefaultSender(const v1::NewEvent& event) {
  if (event.has_lapse() || event.has_timer()) return v1::SENDER_SERVER;
  if (!event.has_end() || event.end().reason() == v1::END_REASON_RESIGNED || IsAgreed(event)) {
    return v1::SENDER_SEAT;
  }
  return v1::SENDER_REFEREE;
}

void FillInSenders(v1::ImportedMatch& match) {
  for (int i = 0; i < match.events_size(); ++i) {
    v1::NewEvent& event = *match.mutable_events(i);
    if (event.sender() != v1::SENDER_UNSPECIFIED) continue;
    const bool draw = i + 1 == match.events_size() && IsAgreed(event) && EndsInAgreement(match);
    event.set_sender(draw ? v1::SENDER_REFEREE : DefaultSender(event));
  }
}

class MatchFileReader final : public MatchSource {
 public:
  explicit MatchFileReader(std::unique_ptr<TextInput> input) : input_(std::move(input)) {
    Advance();
  }

  absl::StatusOr<std::optional<ReadMatch>> Next() override {
    if (ended_) {
      RETURN_IF_ERROR(input_->status());
      return std::nullopt;
    }
    ReadMatch read;
    read.line = input_->line_number();
    start_offset_ = input_->line_offset();
    // After a fault the match's other lines are skipped, up to the next match.
    do {
      if (read.status.ok()) read.status = Add(read);
      Advance();
    } while (!ended_ && !opens_match_);
    if (ended_) RETURN_IF_ERROR(input_->status());
    FillInSenders(*read.match);
    return read;
  }

  std::string Place(const ReadMatch& read, size_t event_index) const override {
    const bool known = event_index < read.event_lines.size();
    return fmt::format("line {}", known ? read.event_lines[event_index] : read.line);
  }

  uint64_t bytes_read() const override { return input_->bytes_read(); }

 private:
  // Parses the next line that is not blank.
  void Advance() {
    std::string text;
    do {
      ended_ = !input_->NextLine();
      text = input_->line();
    } while (!ended_ && !input_->too_long() &&
             text.find_first_not_of(" \t\x1A") == std::string::npos);
    if (ended_) return;

    const absl::Status restored = input_->decoder().RestoreUtf8({&text});
    line_ = input_->too_long() ? Refuse(v1::REASON_LIMIT_EXCEEDED, "a line may have at most {} MiB",
                                        TextInput::kLineBytes / limits::kMiB)
                               : ParseJson(text);
    if (!line_.ok() && !IsUtf8(text)) line_ = input_->Check(text);
    if (!restored.ok()) line_ = restored;
    // A broken opening line is the fault of its own match, not of the one before.
    const auto names = [&](std::string_view field) { return text.find(field) != text.npos; };
    opens_match_ = line_.ok() ? OpensMatch(*line_)
                              : names("\"game\"") && !names("\"action\"") && !names("\"report\"");
  }

  absl::Status Add(ReadMatch& read) {
    const absl::Status status = !line_.ok()                 ? line_.status()
                                : opens_match_              ? Open(read)
                                : line_->contains("report") ? AddReport(read)
                                                            : AddEvent(read);
    return status.ok() ? status : Within(fmt::format("line {}", input_->line_number()), status);
  }

  absl::Status Open(ReadMatch& read) {
    ASSIGN_OR_RETURN(*read.match, ReadOpeningLine(*std::move(line_)));
    return absl::OkStatus();
  }

  absl::Status AddEvent(ReadMatch& read) {
    ASSIGN_OR_RETURN(v1::NewEvent event, ReadEventLine(*std::move(line_)));
    if (!read.match->has_spec()) return Invalid("an event comes before any line with \"game\"");
    if (read.event_lines.size() >= kMostEventLines) {
      return Refuse(v1::REASON_LIMIT_EXCEEDED, "a match may have at most {} events",
                    limits::kMatchEvents);
    }
    RETURN_IF_ERROR(CheckTextSize());
    *read.match->add_events() = std::move(event);
    read.event_lines.push_back(input_->line_number());
    return absl::OkStatus();
  }

  absl::Status AddReport(ReadMatch& read) {
    if (!read.match->has_spec()) return Invalid("a report comes before any line with \"game\"");
    ASSIGN_OR_RETURN(*read.match->add_reports(),
                     ReadReportLine(*std::move(line_), read.match->events_size()));
    return CheckTextSize();
  }

  absl::Status CheckTextSize() const {
    return CheckLimit("the text of a match", input_->line_offset() - start_offset_, kMostMatchText,
                      "bytes");
  }

  const std::unique_ptr<TextInput> input_;
  uint64_t start_offset_ = 0;  // Of the match being read.

  // The present line, which no match has taken yet.
  bool ended_ = false;
  absl::StatusOr<nlohmann::json> line_;
  bool opens_match_ = false;
};

}  // namespace

std::unique_ptr<MatchSource> NewMatchFileReader(std::unique_ptr<TextInput> input) {
  return std::make_unique<MatchFileReader>(std::move(input));
}

}  // namespace scoresheet::formats
