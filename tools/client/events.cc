#include "tools/client/events.h"

#include <fmt/core.h>

#include <random>

#include "engine/core/payload.h"

namespace scoresheet {

v1::NewEvent Act(uint32_t seat, std::string_view json) {
  v1::NewEvent event;
  event.set_seat(seat);
  event.mutable_action()->set_json(json.data(), json.size());
  return event;
}

v1::NewEvent Act(uint32_t seat, const google::protobuf::Message& action, v1::PayloadForm form) {
  v1::NewEvent event;
  event.set_seat(seat);
  *event.mutable_action() = ToPayload(action, form);
  return event;
}

v1::NewEvent Resign(uint32_t seat) {
  v1::NewEvent event;
  event.set_seat(seat);
  event.mutable_end()->set_reason(v1::END_REASON_RESIGNED);
  return event;
}

std::string NewMatchId() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace scoresheet
