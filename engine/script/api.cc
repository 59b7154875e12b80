#include "engine/script/api.h"

#include "engine/core/endings.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/fault.h"

// A script can catch an error and store its text, so those of version 1 are frozen with it.

namespace scoresheet::script {
namespace {

bool IsVersion1(const Call& call) { return call.script.api_version == 1; }

absl::Status OnlyInTurns(const Call& call, std::string_view function) {
  return Invalid("only {} may call {}",
                 IsVersion1(call) ? "init and apply" : "init, apply, on_timer and on_leave",
                 function);
}

absl::StatusOr<Context*> ContextFor(const Call& call, std::string_view function) {
  if (call.context == nullptr) return OnlyInTurns(call, function);
  return call.context;
}

// The fold would find a misuse only after the state had changed, and without its line.
absl::Status CheckUse(const Context& context) {
  return context.status().ok() ? absl::OkStatus() : Fault(MessageOf(context.status()));
}

absl::Status CountEffectBytes(Call& call, size_t bytes) {
  call.effect_bytes += bytes;
  if (call.effect_bytes <= limits::kEffectBytesPerEvent) return absl::OkStatus();
  return Fault(
      fmt::format("one event's effects may have at most {} bytes", limits::kEffectBytesPerEvent));
}

absl::StatusOr<Seat> ReadSeat(const Call& call, const Value& value, std::string_view what) {
  ASSIGN_OR_RETURN(const int64_t seat, ReadInteger(value, "a seat"));
  if (seat < 0 || seat >= call.seats) return Invalid("{}: there is no seat {}", what, seat);
  return static_cast<Seat>(seat);
}

absl::StatusOr<SeatSet> ReadSeats(const Call& call, const Value& value, std::string_view what) {
  SeatSet seats = 0;
  const auto add = [&](std::string_view /*name*/, const Value& item) -> absl::Status {
    ASSIGN_OR_RETURN(const Seat seat, ReadSeat(call, item, what));
    seats |= SeatBit(seat);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const bool listed, value.ForEach(Value::Shape::kAny, add));
  if (!listed) return Invalid("{} must be a list of seats", what);
  return seats;
}

absl::StatusOr<Audience> ReadAudience(const Call& call, const Value& value) {
  if (value.type() == Value::Type::kNull) return Audience();
  if (value.type() == Value::Type::kString && value.text() == "all") return Audience::Everyone();
  ASSIGN_OR_RETURN(const SeatSet seats, ReadSeats(call, value, "visible_to (\"all\", or seats)"));
  return Audience{.seats = seats};
}

bool IsFraction(const Call& call, const Value& value) {
  return !IsVersion1(call) && value.type() == Value::Type::kNumber && !value.integer();
}

absl::Status AddDetail(const Call& call, std::string_view name, const Value& value,
                       std::vector<Detail>& details) {
  const auto add = [&](const auto& fact) {
    if (fact.ok()) details.emplace_back(name, *fact);
    return fact.status();
  };
  value.Charge(name.size());
  if (!IsUtf8(name)) return Invalid("a detail's name is not UTF-8");
  switch (value.type()) {
    case Value::Type::kBoolean:
      return add(absl::StatusOr<bool>(value.boolean()));
    case Value::Type::kString:
      return add(ReadText(value, name));
    case Value::Type::kNumber:
      return IsFraction(call, value) ? add(ReadNumber(value, name)) : add(ReadInteger(value, name));
    default:
      return Invalid("the detail {} must be {}, a string or a boolean", Quote(name),
                     IsVersion1(call) ? "an integer" : "a number");
  }
}

absl::Status ReadEffectField(const Call& call, std::string_view name, const Value& value,
                             Effect& effect) {
  if (name == "kind") {
    ASSIGN_OR_RETURN(effect.kind, ReadText(value, name));
  } else if (name == "source") {
    ASSIGN_OR_RETURN(effect.source, ReadText(value, name));
  } else if (name == "target") {
    ASSIGN_OR_RETURN(effect.target, ReadText(value, name));
  } else if (name == "value" && (IsVersion1(call) || value.integer())) {
    ASSIGN_OR_RETURN(effect.value, ReadInteger(value, name));
  } else if (name == "value") {
    ASSIGN_OR_RETURN(const double fraction, ReadNumber(value, name));
    effect.SetValue(fraction);
  } else if (name == "visible_to" || (name == "visibleTo" && call.script.camel_case)) {
    ASSIGN_OR_RETURN(effect.audience, ReadAudience(call, value));
  } else if (name == "details") {
    return ReadFields(value, name, [&](std::string_view detail, const Value& fact) {
      return AddDetail(call, detail, fact, effect.details);
    });
  } else if (name == "seat" && !IsVersion1(call)) {
    ASSIGN_OR_RETURN(effect.seat, ReadSeat(call, value, name));
  } else if (name == "text" && !IsVersion1(call)) {
    ASSIGN_OR_RETURN(effect.text, ReadText(value, name));
  } else {
    return Invalid("an effect has no field {}; it has kind, source, target, value, details, {}",
                   Quote(name), IsVersion1(call) ? "visible_to" : "visible_to, seat, text");
  }
  return absl::OkStatus();
}

absl::Status ReadResultField(const Call& call, std::string_view name, const Value& value,
                             GameResult& result) {
  if (name == "winners") {
    ASSIGN_OR_RETURN(const SeatSet winners, ReadSeats(call, value, name));
    result.winners = SeatsIn(winners);
    result.no_winner = winners == 0;
  } else if (name == "detail") {
    ASSIGN_OR_RETURN(result.detail, ReadText(value, name));
  } else if (name == "ranks" && !IsVersion1(call)) {
    return ReadItems(value, name, [&](std::string_view, const Value& item) -> absl::Status {
      ASSIGN_OR_RETURN(const int64_t rank, ReadInteger(item, "a rank"));
      if (rank < 1 || rank > call.seats) {
        return Invalid("ranks: {} is not from 1 to {}", rank, call.seats);
      }
      result.ranks.push_back(static_cast<uint32_t>(rank));
      return absl::OkStatus();
    });
  } else if (name == "scores" && !IsVersion1(call)) {
    return ReadItems(value, name, [&](std::string_view, const Value& item) -> absl::Status {
      ASSIGN_OR_RETURN(result.scores.emplace_back(), ReadNumber(item, "a score"));
      return absl::OkStatus();
    });
  } else {
    return Invalid("a result has no field {}; it has winners, {}", Quote(name),
                   IsVersion1(call) ? "detail" : "ranks, scores, detail");
  }
  return absl::OkStatus();
}

}  // namespace

std::string_view TurnInfo::sender_name() const {
  if (sender == Sender::kSeat) return "seat";
  return sender == Sender::kReferee ? "referee" : "server";
}

// The effect is read even with effects off, so that its errors and its cost are the same.
absl::Status Emit(Call& call, const Value& effect) {
  ASSIGN_OR_RETURN(Context* const context, ContextFor(call, "ctx.emit"));
  Effect read;
  RETURN_IF_ERROR(ReadFields(effect, "an effect", [&](std::string_view name, const Value& value) {
    return ReadEffectField(call, name, value, read);
  }));
  if (read.kind.empty()) return Invalid("an effect needs a kind");
  RETURN_IF_ERROR(CountEffectBytes(call, read.Bytes()));
  context->Emit([&] { return std::move(read); });
  return absl::OkStatus();
}

absl::Status Finish(Call& call, const Value& result) {
  RETURN_IF_ERROR(ContextFor(call, "ctx.finish").status());
  if (call.result) return Invalid("ctx.finish has been called already");
  GameResult read;
  if (result.type() != Value::Type::kNull) {
    RETURN_IF_ERROR(ReadFields(result, "a result", [&](std::string_view name, const Value& value) {
      return ReadResultField(call, name, value, read);
    }));
  }
  if (read.detail.size() > limits::kNameBytes) {
    return Invalid("a result's detail may have at most {} bytes", limits::kNameBytes);
  }
  RETURN_IF_ERROR(ReadResult(v1::END_REASON_RULES, read, call.seats).status());
  call.result = std::move(read);
  return absl::OkStatus();
}

absl::Status Reject(const Call& call, std::string_view reason) {
  RETURN_IF_ERROR(ContextFor(call, "ctx.reject").status());
  return Illegal("{}", reason.empty() ? "the rules refuse it" : Printable(reason));
}

absl::Status SetTimer(const Call& call, const Value& name, const Value& ms,
                      const Value& visible_to) {
  ASSIGN_OR_RETURN(Context* const context, ContextFor(call, "ctx.set_timer"));
  if (!call.script.Defines(Hook::kOnTimer)) return Invalid("a timer needs an `on_timer` function");
  ASSIGN_OR_RETURN(const std::string_view timer, ReadText(name, "a timer's name"));
  ASSIGN_OR_RETURN(const int64_t duration_ms, ReadInteger(ms, "a timer's milliseconds"));
  ASSIGN_OR_RETURN(const Audience audience, ReadAudience(call, visible_to));
  context->SetTimer(timer, duration_ms, audience);
  return CheckUse(*context);
}

absl::Status ClearTimer(const Call& call, const Value& name) {
  ASSIGN_OR_RETURN(Context* const context, ContextFor(call, "ctx.clear_timer"));
  ASSIGN_OR_RETURN(const std::string_view timer, ReadText(name, "a timer's name"));
  context->ClearTimer(timer);
  return CheckUse(*context);
}

absl::Status Eliminate(const Call& call, const Value& seat) {
  ASSIGN_OR_RETURN(Context* const context, ContextFor(call, "ctx.eliminate"));
  ASSIGN_OR_RETURN(const Seat out, ReadSeat(call, seat, "ctx.eliminate"));
  context->Eliminate(out);
  return CheckUse(*context);
}

absl::Status Retract(Call& call, const Value& turn) {
  constexpr size_t kEffectBytes = 128;  // No less than its `retracted` effect has.
  ASSIGN_OR_RETURN(Context* const context, ContextFor(call, "ctx.retract"));
  ASSIGN_OR_RETURN(const int64_t undone, ReadInteger(turn, "the turn to retract"));
  RETURN_IF_ERROR(CountEffectBytes(call, kEffectBytes));
  context->Retract(undone);
  return CheckUse(*context);
}

absl::StatusOr<uint32_t> Roll(const Call& call, std::string_view function, std::string_view stream,
                              uint32_t bound) {
  if (call.dice == nullptr) return OnlyInTurns(call, function);
  const uint32_t roll = call.dice->Below(stream, bound);
  if (call.dice->streams() > kStreams) {  // Each is part of every snapshot and digest.
    return Fault(fmt::format("a match may have at most {} streams", kStreams));
  }
  return roll;
}

absl::StatusOr<uint32_t> RollDie(const Call& call, std::string_view stream, int64_t sides) {
  RETURN_IF_ERROR(CheckLimit("a stream's name", stream.size(), kWordBytes, "bytes"));
  if (sides < 1 || sides > UINT32_MAX) {
    return Invalid("ctx.random needs a whole number from 1 to {}", UINT32_MAX);
  }
  ASSIGN_OR_RETURN(const uint32_t roll, Roll(call, "ctx.random", stream, sides));
  return 1 + roll;
}

absl::StatusOr<double> RollFraction(const Call& call, std::string_view function) {
  ASSIGN_OR_RETURN(const uint32_t high, Roll(call, function, kRandomStream, 1 << 26));
  ASSIGN_OR_RETURN(const uint32_t low, Roll(call, function, kRandomStream, 1 << 27));
  return (high * 0x1p27 + low) * 0x1p-53;
}

void Print(Call& call, std::string_view line) {
  std::string& printed = call.printed;
  printed.append(Utf8Prefix(line, kPrintedBytes / 2)).push_back('\n');
  if (printed.size() > kPrintedBytes) {
    printed.replace(0, printed.find('\n', printed.size() - kPrintedBytes / 2 - 2), "...");
  }
}

}  // namespace scoresheet::script
