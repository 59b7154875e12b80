// The hash chain that binds a match's header and events. docs/internals/format.md gives it byte for
// byte.

#pragma once

#include <string_view>

#include "engine/core/event.h"
#include "engine/core/hash.h"

namespace scoresheet {

// Public from the start. The salt keeps a guessable seed from being found by trying.
Bytes32 SeedCommitment(std::string_view salt, std::string_view seed);

// The chain's first value. Without the salt, nobody can compute any value of the chain.
Bytes32 StartChain(std::string_view salt, std::string_view header_record);

Bytes32 ExtendChain(const Bytes32& chain, const Event& event);

// What a receipt shows. With two chain values a player could test guesses at the hidden event
// between them; with their hashes nobody can.
Bytes32 ReceiptHash(const Bytes32& chain);

}  // namespace scoresheet
