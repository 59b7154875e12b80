#include "tools/client/writer.h"

#include <future>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet {

MatchWriter::MatchWriter(std::shared_ptr<AppendPipe> pipe, SendQueue queue)
    : pipe_(std::move(pipe)),
      entry_(std::make_shared<AppendPipe::Entry>(AppendPipe::Entry{.queue = std::move(queue)})) {}

absl::StatusOr<v1::Receipt> MatchWriter::Append(v1::NewEvent event,
                                                std::optional<uint32_t> expected_events) {
  if (pipe_->InCallback()) {
    return absl::FailedPreconditionError("a callback cannot wait for an answer: use Send");
  }
  const auto answer = std::make_shared<std::promise<absl::StatusOr<v1::Receipt>>>();
  auto answered = answer->get_future();
  const absl::Status sent = Send(
      std::move(event), [answer](const auto& result) { answer->set_value(result); },
      expected_events);
  absl::StatusOr<v1::Receipt> result = sent.ok() ? answered.get() : sent;
  if (!result.ok()) Continue();  // The caller gets the failure, so the queue need not stop.
  return result;
}

absl::Status MatchWriter::Send(v1::NewEvent event, OnAnswer on_answer,
                               std::optional<uint32_t> expected_events) {
  return pipe_->Send(entry_, {std::move(event), std::move(on_answer), expected_events});
}

Writer::Writer(Client client, WriterOptions options)
    : client_(std::move(client)),
      retry_(std::move(options.retry)),
      pipe_(std::make_shared<AppendPipe>([this] { return client_.OpenAppends(); }, retry_,
                                         options.buffer_bytes)) {}

absl::StatusOr<MatchWriter> Writer::Create(v1::MatchSpec spec) {
  if (spec.match().empty()) spec.set_match(NewMatchId());  // Or a retry would make a second match.
  v1::CreateMatchRequest request;
  *request.mutable_spec() = std::move(spec);
  request.set_form(v1::PAYLOAD_FORM_PROTO);
  ASSIGN_OR_RETURN(const auto created, CallRetrying(client_, request, retry_));
  if (created.match().events() > 0) return Resume(request.spec().match());
  return MatchWriter(pipe_, SendQueue(request.spec().match(), {}));
}

absl::StatusOr<MatchWriter> Writer::Resume(const std::string& match, v1::GetStateResponse* state) {
  v1::GetStateRequest request;
  request.set_match(match);
  request.mutable_viewer()->mutable_auditor();  // A player's token narrows it to its seat.
  ASSIGN_OR_RETURN(v1::GetStateResponse now, CallRetrying(client_, request, retry_));
  std::vector<uint32_t> numbers = {now.next_referee_number()};
  numbers.insert(numbers.end(), now.next_numbers().begin(), now.next_numbers().end());
  if (state != nullptr) *state = std::move(now);
  return MatchWriter(pipe_, SendQueue(match, std::move(numbers)));
}

}  // namespace scoresheet
