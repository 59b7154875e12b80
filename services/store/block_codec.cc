#include "services/store/block_codec.h"

#include <array>
#include <utility>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "scoresheet/storage/v1/block.pb.h"

namespace scoresheet {
namespace {

using storage::v1::EventBlock;

// An event's mark is a bit field. What is usually zero comes last, so most marks take one byte.
constexpr uint32_t kTimed = 1;
constexpr uint32_t kNumbered = 2;
constexpr int kSeatShift = 2;
constexpr int kSenderShift = 8;
constexpr int kKindShift = 10;
constexpr uint32_t kSeatMask = 63;
constexpr uint32_t kSenderMask = 3;
static_assert(limits::kSeats <= kSeatMask + 1);

// The last number that each sender used in a block.
class LastNumbers {
 public:
  uint32_t& Of(const Event& event) {
    return event.sender == Sender::kSeat ? seats_[event.seat]
                                         : others_[static_cast<size_t>(event.sender)];
  }

 private:
  std::array<uint32_t, kSeatMask + 1> seats_{};
  std::array<uint32_t, kSenderMask + 1> others_{};
};

bool Follows(const Event& event, const Event& before) {
  return event.sequence == before.sequence + 1 && TurnsBefore(event) == before.turn;
}

bool FitsMark(const Event& event) {
  return event.seat <= kSeatMask && event.sender <= Sender::kServer &&
         event.kind <= EventKind::kLast;
}

bool HasValidColumns(const EventBlock& columns) {
  const int size = columns.marks_size();
  if (size == 0 || columns.body_sizes_size() != size || columns.digests_size() != size) {
    return false;
  }
  int times = 0;
  int numbers = 0;
  for (const uint32_t mark : columns.marks()) {
    if (mark >> kKindShift > static_cast<uint32_t>(EventKind::kLast)) return false;
    if ((mark >> kSenderShift & kSenderMask) > static_cast<uint32_t>(Sender::kServer)) return false;
    times += (mark & kTimed) != 0 ? 1 : 0;
    numbers += (mark & kNumbered) != 0 ? 1 : 0;
  }
  uint64_t body_bytes = 0;
  for (const uint32_t body_size : columns.body_sizes()) body_bytes += body_size;

  const uint32_t first = columns.first_sequence();
  return times == columns.time_steps_size() && numbers == columns.numbers_size() &&
         body_bytes == columns.bodies().size() && first != 0 &&
         BlockOf(first) == BlockOf(first + size - 1);
}

void AppendEvents(const EventBlock& columns, std::vector<Event>& events) {
  LastNumbers last_numbers;
  auto number = columns.numbers().begin();
  auto time_step = columns.time_steps().begin();
  const char* body = columns.bodies().data();
  uint64_t time = 0;
  uint32_t turn = columns.turns_before();

  for (int i = 0; i < columns.marks_size(); ++i) {
    const uint32_t mark = columns.marks(i);
    Event& event = events.emplace_back();
    event.sequence = columns.first_sequence() + i;
    event.kind = static_cast<EventKind>(mark >> kKindShift);
    event.sender = static_cast<Sender>(mark >> kSenderShift & kSenderMask);
    event.seat = mark >> kSeatShift & kSeatMask;
    event.turn = IsTurn(event.kind) ? ++turn : turn;

    uint32_t& last_number = last_numbers.Of(event);
    last_number = (mark & kNumbered) != 0 ? *number++ : last_number + 1;
    event.number = last_number;
    if ((mark & kTimed) != 0) {
      time += static_cast<uint64_t>(*time_step++);
      event.at_ms = static_cast<int64_t>(time);
    }
    event.body.append(body, columns.body_sizes(i));
    body += columns.body_sizes(i);
    event.digest = columns.digests(i);
  }
}

// Cleared and reused, since allocating it costs more than filling it.
EventBlock& ScratchColumns() {
  thread_local EventBlock columns;
  columns.Clear();
  return columns;
}

// Adds an encoded part to `block`.
bool Extend(Block& block, std::string_view part) {
  EventBlock& columns = ScratchColumns();
  if (!columns.ParseFromArray(part.data(), static_cast<int>(part.size()))) return false;
  const std::optional<Bytes32> chain = ToBytes32(columns.chain());
  if (!chain || !HasValidColumns(columns)) return false;

  const size_t before = block.events.size();
  if (before == 0) block.events.reserve(columns.marks_size());
  AppendEvents(columns, block.events);
  block.chain = *chain;
  return before == 0 || Follows(block.events[before], block.events[before - 1]);
}

}  // namespace

absl::Status EncodeBlocks(MatchWrite& write) {
  if (write.header && write.expected_events != 0) return Invalid("a new match has no events yet");
  EncodedBlocks& encoded = write.encoded;
  for (const Block& block : std::exchange(write.blocks, {})) {
    uint32_t events = write.expected_events + encoded.new_events;
    if (block.events.empty() || events % kBlockEvents + block.events.size() > kBlockEvents ||
        (encoded.new_events > 0 && events % kBlockEvents != 0)) {
      return Invalid("the events after {} are not cut where blocks end", events);
    }
    if (encoded.new_events == 0) {
      encoded.turns_before = encoded.last_turn = TurnsBefore(block.events.front());
    }
    for (const Event& event : block.events) {
      if (event.sequence != ++events || TurnsBefore(event) != encoded.last_turn) {
        return Invalid("event {} has the sequence {} and the turn {}, which do not follow on",
                       events, event.sequence, event.turn);
      }
      if (!FitsMark(event)) return Invalid("event {} has an unknown seat, sender or kind", events);
      encoded.last_turn = event.turn;
    }
    encoded.blocks.push_back(EncodeBlock(block));
    encoded.new_events += block.events.size();
    encoded.last_block_turn = block.events.front().turn;
    encoded.last_chain = block.chain;
  }
  return absl::OkStatus();
}

std::string EncodeBlock(const Block& block) {
  EventBlock& columns = ScratchColumns();
  columns.set_first_sequence(block.events.front().sequence);
  columns.set_turns_before(TurnsBefore(block.events.front()));
  columns.mutable_chain()->assign(AsBytes(block.chain));

  LastNumbers last_numbers;
  uint64_t last_time = 0;  // Unsigned, so that the step between any two times is defined.
  for (const Event& event : block.events) {
    uint32_t mark = static_cast<uint32_t>(event.kind) << kKindShift |
                    static_cast<uint32_t>(event.sender) << kSenderShift | event.seat << kSeatShift;
    if (event.number != std::exchange(last_numbers.Of(event), event.number) + 1) {
      mark |= kNumbered;
      columns.add_numbers(event.number);
    }
    if (event.at_ms) {
      mark |= kTimed;
      const auto time = static_cast<uint64_t>(*event.at_ms);
      columns.add_time_steps(static_cast<int64_t>(time - std::exchange(last_time, time)));
    }
    columns.add_marks(mark);
    columns.add_body_sizes(event.body.size());
    columns.mutable_bodies()->append(event.body);
    columns.add_digests(event.digest);
  }
  return columns.SerializeAsString();
}

std::optional<Block> DecodeBlock(std::string_view bytes) {
  Block block;
  if (!Extend(block, bytes)) return std::nullopt;
  return block;
}

absl::StatusOr<Block> DecodeStoredBlock(const std::optional<std::string_view>& bytes,
                                        uint32_t first, uint32_t last) {
  if (!bytes) return Damaged("the block of events from {} is missing", first);
  std::optional<Block> block = DecodeBlock(*bytes);
  if (!block) return Damaged("the block of events from {} does not decode", first);
  if (block->events.front().sequence != first || block->events.back().sequence < last) {
    return Damaged("the block of events from {} holds events {} to {}", first,
                   block->events.front().sequence, block->events.back().sequence);
  }
  return *std::move(block);
}

std::optional<std::string> JoinBlocks(std::span<const std::string_view> parts) {
  Block block;
  block.events.reserve(kBlockEvents);
  for (const std::string_view part : parts) {
    if (!Extend(block, part)) return std::nullopt;
  }
  if (block.events.empty()) return std::nullopt;
  return EncodeBlock(block);
}

}  // namespace scoresheet
