// Signed receipts: the server's statement, for a player to keep, of a match's history so far.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "scoresheet/v1/log_service.pb.h"
#include "services/matches/repository.h"
#include "services/signing/signer.h"

namespace scoresheet {

// From the header and the events themselves: whoever edits those can leave the stored values be.
absl::StatusOr<Bytes32> RecomputeChain(const MatchRepository& repository, const MatchRecord& match,
                                       uint32_t events);

v1::SignedReceipt MakeReceipt(const KeyPair& key, const std::string& match, uint32_t events,
                              const Bytes32& chain);

// Whether the key that it names made it. Whose key that is, is another question.
bool IsWellSigned(const v1::SignedReceipt& receipt);

// Thread-safe. The signer must outlive it.
class ReceiptService {
 public:
  ReceiptService(const MatchRepository& repository, Signer& signer)
      : repository_(repository), signer_(signer) {}

  absl::StatusOr<v1::SignReceiptResponse> SignReceipt(const v1::SignReceiptRequest& request);
  absl::StatusOr<v1::CheckReceiptResponse> CheckReceipt(const v1::CheckReceiptRequest& request);
  absl::StatusOr<v1::GetTombstoneResponse> GetTombstone(const v1::GetTombstoneRequest& request);
  absl::StatusOr<v1::ListSigningKeysResponse> ListSigningKeys(const v1::ListSigningKeysRequest&);

 private:
  MatchRepository repository_;
  Signer& signer_;
};

}  // namespace scoresheet
