#include "services/audit/case_file/format.h"

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/status.h"

namespace scoresheet {

std::string CaseFirstLine(int format) { return fmt::format("{}{}}}\n", kCaseMark, format); }

// By hand, since there may be a million of them, and protobuf's printer is many times slower.
std::string CaseEventLine(const Event& event) {
  return fmt::format(
      R"({{"sequence":{},"turn":{},"kind":{},"seat":{},"sender":{},"number":{},{}"body":"{}","digest":"{}"}})"
      "\n",
      event.sequence, event.turn, static_cast<int>(event.kind), event.seat,
      static_cast<int>(event.sender), event.number,
      event.at_ms ? fmt::format(R"("at_ms":"{}",)", *event.at_ms) : "",
      absl::Base64Escape(event.body), event.digest);
}

absl::StatusOr<Event> ReadCaseEvent(const storage::v1::CaseEvent& line) {
  if (line.kind() > static_cast<uint32_t>(EventKind::kLast) ||
      line.sender() > static_cast<uint32_t>(Sender::kServer) || line.seat() >= limits::kSeats) {
    return Damaged("the event's kind, sender or seat is out of range");
  }
  return Event{.sequence = line.sequence(),
               .turn = line.turn(),
               .kind = static_cast<EventKind>(line.kind()),
               .seat = static_cast<Seat>(line.seat()),
               .sender = static_cast<Sender>(line.sender()),
               .number = line.number(),
               .at_ms = line.has_at_ms() ? Time(line.at_ms()) : std::nullopt,
               .body = line.body(),
               .digest = line.digest()};
}

std::string SealedText(const Bytes32& hash) {
  return fmt::format("scoresheet.case.v1\n{}\n",
                     absl::BytesToHexString(std::string(AsBytes(hash))));
}

std::string SealLine(const storage::v1::CaseSeal& seal) {
  return fmt::format(R"({{"public_key":"{}","signature":"{}"}})"
                     "\n",
                     absl::Base64Escape(seal.public_key()), absl::Base64Escape(seal.signature()));
}

}  // namespace scoresheet
