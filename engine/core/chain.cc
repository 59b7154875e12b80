#include "engine/core/chain.h"

#include "engine/core/bytes.h"

namespace scoresheet {

Bytes32 SeedCommitment(std::string_view salt, std::string_view seed) {
  return Sha256({"scoresheet.seed.v1", salt, seed});
}

Bytes32 StartChain(std::string_view salt, std::string_view header_record) {
  return Sha256({"scoresheet.chain.v1", salt, header_record});
}

Bytes32 ExtendChain(const Bytes32& chain, const Event& event) {
  thread_local ByteWriter record;  // Reused, because this runs for every event.
  record.Clear();
  record(chain, event.sequence, event.turn, event.kind, event.seat, event.sender, event.number,
         event.at_ms, event.body);
  record.Fixed64(event.digest);
  return Sha256({record.bytes()});
}

Bytes32 ReceiptHash(const Bytes32& chain) {
  return Sha256({"scoresheet.receipt.v1", AsBytes(chain)});
}

}  // namespace scoresheet
