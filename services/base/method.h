#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/core/message.h"
#include "services/base/caller.h"
#include "services/base/stream.h"

namespace scoresheet {

class CallMeter;
struct Workload;

// One call of the API with its types erased, so that transports and the access check treat all
// calls alike. The descriptor gives its shape, and the handler of that shape is set.
struct Method {
  const google::protobuf::MethodDescriptor* descriptor;
  const Message* request;  // A prototype.
  std::string path;        // Such as "/scoresheet.v1.LogService/Append".
  Workload* workload;      // Whose memory its requests take.

  std::function<void(const Caller&, AnyMessage, Reply)> call;
  std::function<AnyStream(const Caller&, AnyMessage)> stream;
  std::function<AnySession(const Caller&)> session;

  std::shared_ptr<CallMeter> meter;
};

}  // namespace scoresheet
