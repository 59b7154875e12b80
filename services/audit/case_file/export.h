#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "scoresheet/v1/audit_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"
#include "services/rules/script_registry.h"
#include "services/signing/signer.h"

namespace scoresheet {

// These must outlive the pager.
struct CaseDependencies {
  MatchRepository repository;
  const ScriptRegistry& scripts;
  Signer& signer;
  std::function<int64_t()> now_ms;
};

// A match's case file, a page at a time. It signs no match that fails verification.
std::unique_ptr<Pager<v1::ExportCaseResponse>> PageCase(const CaseDependencies& dependencies,
                                                        v1::ExportCaseRequest request);

}  // namespace scoresheet
