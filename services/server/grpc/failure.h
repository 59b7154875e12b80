#pragma once

#include "absl/status/status.h"
#include "scoresheet/v1/error.pb.h"

namespace scoresheet {

// The trailers of a failed call.
inline constexpr char kErrorTrailer[] = "scoresheet-error-bin";  // A serialised v1::Error.
inline constexpr char kReasonTrailer[] = "scoresheet-reason";    // Such as "REASON_NUMBER_GAP".

// A failure as it travels in trailers: with its message cut, if need be, so that a client with
// default limits accepts them.
v1::Error ToTrailerError(const absl::Status& status);

}  // namespace scoresheet
