#include "services/access/checks.h"

#include <utility>

#include "engine/core/status.h"
#include "scoresheet/v1/determinism_service.pb.h"
#include "scoresheet/v1/log_service.pb.h"
#include "scoresheet/v1/replay_service.pb.h"
#include "services/access/fields.h"
#include "services/access/roles.h"

namespace scoresheet {
namespace {

// Null if `message` is of another type.
template <typename T>
T* IfOfType(Message& message) {
  return message.GetDescriptor() == T::descriptor() ? static_cast<T*>(&message) : nullptr;
}

absl::Status CheckSendsAsSeat(Seat own, Seat seat, bool as_seat) {
  if (!as_seat) return Refuse(v1::REASON_NOT_ALLOWED, "a player may send only as its own seat");
  if (seat == own) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED, "the token is for seat {}, not seat {}", own, seat);
}

absl::Status CheckEventSeats(Seat own, const v1::AppendRequest& append) {
  for (const v1::NewEvent& event : append.events()) {
    const bool as_seat =
        event.sender() == v1::SENDER_UNSPECIFIED || event.sender() == v1::SENDER_SEAT;
    RETURN_IF_ERROR(CheckSendsAsSeat(own, event.seat(), as_seat));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status NarrowViewer(const Caller& caller, Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByName("viewer");
  if (field == nullptr) return absl::OkStatus();
  auto& viewer = *IfOfType<v1::Viewer>(*request.GetReflection()->MutableMessage(&request, field));
  if (viewer.has_seat() && viewer.seat() != caller.seat) {
    return Refuse(v1::REASON_NOT_ALLOWED, "viewer: the token is not for seat {}", viewer.seat());
  }
  if (caller.seat && !viewer.has_spectator()) {
    viewer.set_seat(*caller.seat);
  } else {
    viewer.mutable_spectator();
  }
  return absl::OkStatus();
}

absl::Status CheckFiltersNameNobody(Message& request) {
  bool names = false;
  ForEachMessage(request, [&names](Message& part) {
    const auto* filter = IfOfType<v1::MatchFilter>(part);
    names |= filter != nullptr && (!filter->player().empty() || !filter->labels().empty());
  });
  if (!names) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED, "filter: an analyst may not choose by player or label");
}

void HideIdentities(Message& response) {
  ForEachMessage(response, [](Message& part) {
    if (auto* match = IfOfType<v1::Match>(part)) {
      match->clear_players();
      match->clear_labels();
    }
  });
}

absl::Status CheckAppendSeats(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  if (!caller.seat) return absl::OkStatus();
  return CheckEventSeats(*caller.seat, As<v1::AppendRequest>(request));
}

absl::Status CheckStreamSeats(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  if (!caller.seat) return absl::OkStatus();
  for (const v1::AppendRequest& append : As<v1::AppendStreamRequest>(request).appends()) {
    RETURN_IF_ERROR(CheckEventSeats(*caller.seat, append));
  }
  return absl::OkStatus();
}

absl::Status CheckReportSeats(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  if (!caller.seat) return absl::OkStatus();
  for (const v1::ViewReport& report : As<v1::ReportViewsRequest>(request).reports()) {
    RETURN_IF_ERROR(CheckSendsAsSeat(*caller.seat, report.seat(), !report.referee()));
  }
  return absl::OkStatus();
}

absl::Status EndWaitWithToken(const Caller& caller, int64_t now_ms, Message& request) {
  auto& poll = static_cast<v1::ListEventsRequest&>(request);
  const int64_t left_ms = caller.expires_ms - now_ms;
  if (std::cmp_less(left_ms, poll.wait_ms())) poll.set_wait_ms(static_cast<uint32_t>(left_ms));
  return absl::OkStatus();
}

absl::Status SetLibraryOwner(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByName("owner");
  const std::string owner = request.GetReflection()->GetString(request, field);
  if (owner.empty()) {
    if (caller.subject.empty()) {
      return Refuse(v1::REASON_NOT_ALLOWED, "owner: a token without a `sub` has no library");
    }
    request.GetReflection()->SetString(&request, field, caller.subject);
  } else if (owner != caller.subject && caller.role != Role::kBackend &&
             caller.role != Role::kAdmin) {
    return Refuse(v1::REASON_NOT_ALLOWED, "owner: the role {} may use only its own library",
                  RoleName(caller.role));
  }
  return absl::OkStatus();
}

}  // namespace scoresheet
