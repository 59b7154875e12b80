#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "services/base/method.h"

struct MHD_Connection;

namespace scoresheet::http {

// The connections that wait for the API. One that is suspended costs no thread and no polling.
class SuspendedConnections {
 public:
  SuspendedConnections();
  ~SuspendedConnections();

  // From the connection's own callback. `stream`, if any, is cancelled when the client leaves.
  // False once it is closed.
  bool Suspend(MHD_Connection* connection, AnyStream stream);

  // From any thread. The connection's callback then runs again.
  void Resume(MHD_Connection* connection);

  // Cancels the streams, and returns when every connection has been resumed.
  void Close();

 private:
  struct Suspended {
    int socket;
    AnyStream stream;
  };

  void CancelAbandonedStreams();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_map<MHD_Connection*, Suspended> suspended_;
  bool closed_ = false;
  std::thread sweeper_;
};

}  // namespace scoresheet::http
