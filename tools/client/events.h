// Short ways to make what a game sends most.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "scoresheet/v1/event.pb.h"

namespace scoresheet {

// An action in JSON: Act(0, R"({"move":"e4"})").
v1::NewEvent Act(uint32_t seat, std::string_view json);

// An action as the game's own message. A match file needs the JSON form.
v1::NewEvent Act(uint32_t seat, const google::protobuf::Message& action,
                 v1::PayloadForm form = v1::PAYLOAD_FORM_PROTO);

v1::NewEvent Resign(uint32_t seat);

// 128 random bits, in hex.
std::string NewMatchId();

}  // namespace scoresheet
