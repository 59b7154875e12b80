// `profile validate`. The commands of the library are in profile_library.cc.

#include <algorithm>

#include "absl/strings/str_join.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

namespace scoresheet::cli {
namespace {

// A fix may bring a problem of its own, so their number is bounded here.
constexpr int kMaxFixes = 1000;

bool IsError(const v1::Problem& problem) { return problem.severity() == v1::SEVERITY_ERROR; }

std::string ProblemText(const v1::Problem& problem) {
  return fmt::format("{}{}{}", absl::StrJoin(problem.paths(), ", "),
                     problem.paths().empty() ? "" : ": ", problem.message());
}

class ValidateCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("GAME", *request_.mutable_game(), "The game's name");
    arguments.Path("FILE", path_, "JSON: what differs from the default profile");
    arguments.Path("--setup FILE", setup_path_, "JSON: the starting position to judge it against");
    arguments.Switch("--fix", fix_, "Apply the fixes, and print the mended profile");
    arguments.Path("-o,--output FILE", output_path_, "With --fix, write the mended profile here");
  }

  absl::StatusOr<Exit> Run() override {
    if (!fix_ && !output_path_.empty()) return CouldNotRun("--output goes with --fix");
    ASSIGN_OR_RETURN(*request_.mutable_profile(), ReadPayloadFile(path_));
    ASSIGN_OR_RETURN(*request_.mutable_setup(), ReadPayloadFile(setup_path_));
    RETURN_IF_ERROR(Connect(StoreUse::kIfAny));
    ASSIGN_OR_RETURN(v1::ValidateProfileResponse verdict, client().Call(request_));
    if (fix_) {
      RETURN_IF_ERROR(ApplyFixes(verdict));
      RETURN_IF_ERROR(WriteFixed(verdict));
    }
    PrintItem(verdict, std::bind_front(&ValidateCommand::PrintProblems, this));
    return verdict.valid() ? Exit::kOk : Exit::kFinding;
  }

 private:
  // Each fix is a whole profile with one problem fixed, so they are taken one at a time.
  absl::Status ApplyFixes(v1::ValidateProfileResponse& verdict) {
    for (int fixes = 0; fixes < kMaxFixes; ++fixes) {
      const auto& problems = verdict.problems();
      const auto problem =
          std::find_if(problems.begin(), problems.end(), std::mem_fn(&v1::Problem::has_fix));
      if (problem == problems.end()) break;
      Remark("fixed: {} ({})", ProblemText(*problem), problem->fix().description());
      *request_.mutable_profile() = problem->fix().profile();
      ASSIGN_OR_RETURN(verdict, client().Call(request_));
    }
    return absl::OkStatus();
  }

  absl::Status WriteFixed(const v1::ValidateProfileResponse& verdict) const {
    if (json() && output_path_.empty()) return absl::OkStatus();  // The line holds it.
    OutputFile output;
    RETURN_IF_ERROR(output.Open(output_path_));
    RETURN_IF_ERROR(output.Write(PrettyJson(verdict.profile().json())));
    return output.Commit();
  }

  void PrintProblems(const v1::ValidateProfileResponse& verdict) const {
    // With --fix, standard output is for the profile.
    const auto print = [&](const std::string& line) {
      if (fix_) {
        Remark("{}", line);
      } else {
        Say("{}", line);
      }
    };
    for (const v1::Problem& problem : verdict.problems()) {
      print((IsError(problem) ? "error: " : "warning: ") + ProblemText(problem));
      if (problem.has_fix()) print("  fix: " + problem.fix().description());
    }
    const auto errors =
        std::count_if(verdict.problems().begin(), verdict.problems().end(), IsError);
    print(fmt::format("The profile is {}: {}, {}.", verdict.valid() ? "valid" : "not valid",
                      Count(errors, "error"), Count(verdict.problems_size() - errors, "warning")));
  }

  v1::ValidateProfileRequest request_;
  std::string path_;
  std::string setup_path_;
  bool fix_ = false;
  std::string output_path_;
};

}  // namespace

void AddProfile(CommandLine& commands) {
  commands.AddGroup("profile", "Check, keep and share profiles",
                    "profile validate chess tanks.json");
  commands.Add("profile validate", "List a profile's problems, and how to fix them",
               "profile validate chess tanks.json --fix -o mended.json",
               std::make_unique<ValidateCommand>());
}

}  // namespace scoresheet::cli
