#include "services/audit/disputes/disputes.h"

#include <optional>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/audit/disputes/stored_dispute.h"
#include "services/audit/end_match.h"
#include "services/matches/challenges/board.h"
#include "services/matches/dispute_counts.h"
#include "services/matches/tombstones.h"

namespace scoresheet {
namespace {

absl::Status CheckNote(const std::string& note) {
  return CheckLimit("a note", note.size(), limits::kNoteBytes, "bytes");
}

// Only notes count, so a redaction and the verdict always fit.
absl::Status CheckRoomForNote(const v1::Dispute& dispute, const std::string& note) {
  size_t notes = 1;
  size_t bytes = note.size();
  for (const v1::DisputeEntry& entry : dispute.entries()) {
    notes += entry.kind() == v1::DISPUTE_ENTRY_KIND_NOTE ? 1 : 0;
    bytes += entry.note().size();
  }
  RETURN_IF_ERROR(CheckLimit("a dispute", notes, limits::kNotesPerDispute, "notes"));
  return CheckLimit("a dispute", bytes, limits::kNoteBytesPerDispute, "bytes of notes");
}

absl::Status DisputeConflict(const v1::Dispute& dispute, std::string_view what) {
  return Refuse(v1::REASON_DISPUTE_CONFLICT, "dispute {} about match {} {}",
                Quote(dispute.ticket()), Quote(dispute.match()), what);
}

// The index of the last entry that passes `test`.
std::optional<int> LastEntry(const v1::Dispute& dispute, const std::function<bool(int)>& test) {
  for (int index = dispute.entries_size(); index-- > 0;) {
    if (test(index)) return index;
  }
  return std::nullopt;
}

// The index of the entry that an earlier attempt of this request added.
absl::StatusOr<std::optional<int>> FindDuplicateNote(const StoredDispute& stored,
                                                     const storage::v1::EntrySource& source,
                                                     const v1::AddDisputeNoteRequest& request) {
  const v1::Dispute& dispute = stored.dispute();
  if (request.note_id().empty()) {
    const std::optional<int> last = LastEntry(dispute, [&](int index) {
      return dispute.entries(index).kind() == v1::DISPUTE_ENTRY_KIND_NOTE &&
             stored.source(index).author() == source.author();
    });
    if (last && dispute.entries(*last).note() == request.note()) return last;
    const std::optional<int> removed =
        LastEntry(dispute, [&](int index) { return stored.MayRestore(index, request.note()); });
    if (!removed) return std::nullopt;
    // It is only likely, so calling it a duplicate could lose a new note.
    return DisputeConflict(
        dispute, fmt::format("had text removed from entry {}, which this note seems to repeat. To "
                             "add it all the same, give it a `note_id` (--id)",
                             *removed + 1));
  }
  const std::optional<int> same_id = LastEntry(dispute, [&](int index) {
    return stored.source(index).note_id_hash() == source.note_id_hash();
  });
  if (!same_id || stored.HasNote(*same_id, request.note())) return same_id;
  return DisputeConflict(dispute,
                         "already has another note with the id " + Quote(request.note_id()));
}

absl::Status CheckSameOpening(const StoredDispute& stored, const v1::OpenDisputeRequest& request) {
  const v1::Dispute& dispute = stored.dispute();
  if (dispute.has_turn() != request.has_turn() || dispute.turn() != request.turn()) {
    return DisputeConflict(dispute, "was already opened, on another turn");
  }
  if (stored.HasNote(0, request.note())) return absl::OkStatus();
  return DisputeConflict(dispute, "was already opened, with another note");
}

absl::Status CheckSameVerdict(const StoredDispute& stored,
                              const v1::ResolveDisputeRequest& request) {
  const v1::Dispute& dispute = stored.dispute();
  const std::optional<int> verdict = LastEntry(dispute, [&](int index) {
    return dispute.entries(index).kind() == v1::DISPUTE_ENTRY_KIND_VERDICT;
  });
  if (verdict && stored.HasNote(*verdict, request.note()) &&
      CanonicalBytes(dispute.verdict()) == CanonicalBytes(request.verdict())) {
    return absl::OkStatus();
  }
  return DisputeConflict(dispute, "already has another verdict, which is final");
}

}  // namespace

struct Disputes::Edit {
  v1::DisputeEntry& Add(v1::DisputeEntryKind kind) { return stored.Add(kind, now_ms, source); }

  StoredDispute stored;
  DisputeCounts dispute_counts;
  storage::v1::EntrySource source;
  int64_t now_ms = 0;
  Transaction transaction;
};

template <typename Response, typename Request, typename Change>
absl::StatusOr<Response> Disputes::Update(const Caller& caller, const Request& request,
                                          Change change) const {
  Store& store = repository_.store();
  ASSIGN_OR_RETURN(const PersonRef author, ReferTo(store, StaffName(caller.subject)));
  return RetryOnConflict([&]() -> absl::StatusOr<Response> {
    Edit edit{.now_ms = now_ms_()};
    edit.source.set_author(author);
    ASSIGN_OR_RETURN(edit.stored, StoredDispute::Read(store, request.match(), request.ticket()));
    ASSIGN_OR_RETURN(edit.dispute_counts, DisputeCounts::Read(store, request.match()));
    const int entries = edit.stored.dispute().entries_size();
    const v1::DisputeState state = edit.stored.dispute().state();

    Response response;
    RETURN_IF_ERROR(change(edit, response));
    response.set_duplicate(edit.stored.dispute().entries_size() == entries);
    if (!response.duplicate()) {
      edit.stored.AddTo(edit.transaction);
      if (edit.stored.dispute().state() != state) edit.dispute_counts.AddTo(edit.transaction);
      RETURN_IF_ERROR(store.CommitAndWait(std::move(edit.transaction)));
    }
    ASSIGN_OR_RETURN(*response.mutable_dispute(), edit.stored.Present(store));
    return response;
  });
}

absl::StatusOr<v1::OpenDisputeResponse> Disputes::Open(
    const Caller& caller, const v1::OpenDisputeRequest& request) const {
  RETURN_IF_ERROR(CheckNote(request.note()));
  return Update<v1::OpenDisputeResponse>(caller, request, [&](Edit& edit, auto&) -> absl::Status {
    if (edit.stored.exists()) return CheckSameOpening(edit.stored, request);
    ASSIGN_OR_RETURN(const StoredMatch match, repository_.store().GetMatch(request.match()));
    if (request.turn() > match.turns) {
      return Refuse(v1::REASON_PAST_THE_END, "match {} has no turn {}: its last is {}",
                    Quote(match.id), request.turn(), match.turns);
    }
    edit.transaction.conditions.push_back(NotPruned(match.id));
    v1::DisputeEntry& opening = edit.Add(v1::DISPUTE_ENTRY_KIND_OPENING);
    opening.set_note(request.note());
    v1::Dispute& dispute = edit.stored.dispute();
    if (request.has_turn()) dispute.set_turn(request.turn());
    dispute.set_state(v1::DISPUTE_STATE_OPEN);
    *dispute.mutable_opened_at() = opening.at();
    edit.dispute_counts.counts.set_open(edit.dispute_counts.counts.open() + 1);
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::AddDisputeNoteResponse> Disputes::AddNote(
    const Caller& caller, const v1::AddDisputeNoteRequest& request) const {
  if (request.note().empty()) return Invalid("note: it is empty");
  RETURN_IF_ERROR(CheckNote(request.note()));
  using Response = v1::AddDisputeNoteResponse;
  return Update<Response>(caller, request, [&](Edit& edit, Response& response) -> absl::Status {
    RETURN_IF_ERROR(edit.stored.CheckExists());
    if (!request.note_id().empty()) {
      edit.source.set_note_id_hash(std::string(AsBytes(Sha256({request.note_id()}))));
    }
    ASSIGN_OR_RETURN(const auto duplicate, FindDuplicateNote(edit.stored, edit.source, request));
    if (!duplicate) {
      RETURN_IF_ERROR(CheckRoomForNote(edit.stored.dispute(), request.note()));
      edit.Add(v1::DISPUTE_ENTRY_KIND_NOTE).set_note(request.note());
    }
    response.set_entry(duplicate ? *duplicate + 1 : edit.stored.dispute().entries_size());
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::RedactDisputeNoteResponse> Disputes::Redact(
    const Caller& caller, const v1::RedactDisputeNoteRequest& request) const {
  using Response = v1::RedactDisputeNoteResponse;
  const auto redact = [&](Edit& edit, Response&) -> absl::Status {
    RETURN_IF_ERROR(edit.stored.CheckExists());
    const auto& entries = edit.stored.dispute().entries();
    if (request.entry() == 0 || std::cmp_greater(request.entry(), entries.size())) {
      return Invalid("entry: there is no entry {}: this dispute has {}, from 1", request.entry(),
                     entries.size());
    }
    const int index = static_cast<int>(request.entry()) - 1;
    if (entries[index].redacted()) return absl::OkStatus();
    if (entries[index].note().empty()) return Invalid("entry: entry {} has no note", index + 1);
    edit.stored.Redact(index);
    edit.Add(v1::DISPUTE_ENTRY_KIND_REDACTION).set_redacts(request.entry());
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(Response response, Update<Response>(caller, request, redact));
  // For a duplicate too: the first call may have crashed just here.
  RETURN_IF_ERROR(erasures_.Append(request));
  RETURN_IF_ERROR(repository_.store().Compact());
  return response;
}

absl::StatusOr<v1::ResolveDisputeResponse> Disputes::Resolve(
    const Caller& caller, const v1::ResolveDisputeRequest& request) const {
  const v1::Finding finding = request.verdict().finding();
  if (finding == v1::FINDING_UNSPECIFIED || !v1::Finding_IsValid(finding)) {
    return Invalid("verdict.finding: expected UPHELD, REJECTED or INCONCLUSIVE");
  }
  RETURN_IF_ERROR(CheckNote(request.note()));
  using Response = v1::ResolveDisputeResponse;
  return Update<Response>(caller, request, [&](Edit& edit, auto&) -> absl::Status {
    RETURN_IF_ERROR(edit.stored.CheckExists());
    v1::Dispute& dispute = edit.stored.dispute();
    if (dispute.has_verdict()) return CheckSameVerdict(edit.stored, request);
    edit.Add(v1::DISPUTE_ENTRY_KIND_VERDICT).set_note(request.note());
    dispute.mutable_verdict()->set_finding(finding);
    dispute.mutable_verdict()->set_void_match(request.verdict().void_match());
    dispute.set_state(v1::DISPUTE_STATE_RESOLVED);
    edit.dispute_counts.counts.set_open(edit.dispute_counts.counts.open() - 1);
    return request.verdict().void_match() ? Void(edit) : absl::OkStatus();
  });
}

absl::Status Disputes::Void(Edit& edit) const {
  if (edit.dispute_counts.voided()) return absl::OkStatus();
  const v1::Dispute& dispute = edit.stored.dispute();
  ASSIGN_OR_RETURN(MatchRecord match, repository_.Find(dispute.match()));
  if (!match.finished()) {
    v1::EndMatchRequest request;
    request.set_match(match.id);
    request.mutable_end()->set_reason(v1::END_REASON_DECLARED);
    const absl::Status ended = EndMatch(recorder_, request).status();
    if (ReasonOf(ended) != v1::REASON_MATCH_FINISHED) RETURN_IF_ERROR(ended);
    ASSIGN_OR_RETURN(match, repository_.Find(dispute.match()));
  }
  match.summary.set_voided(true);
  edit.dispute_counts.counts.set_voided_by(dispute.ticket());
  edit.transaction.match = MatchWrite{.id = match.id,
                                      .expected_events = match.events,
                                      .summary = match.summary.SerializeAsString(),
                                      .notice = Notice::kVoided};
  return VoidOnBoard(repository_.store(), match.id, edit.transaction);
}

}  // namespace scoresheet
