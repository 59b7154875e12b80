import { Code, ConnectError } from "@connectrpc/connect";
import { type Error as ErrorDetail, ErrorSchema, Reason } from "#proto/v1/error_pb";

/** Why the server refused, such as `"ILLEGAL_EVENT"`. */
export type ReasonName = Exclude<keyof typeof Reason, "UNSPECIFIED">;

/** Every failure of a call. */
export class ScoresheetError extends Error {
  override readonly name = "ScoresheetError";
  /** Unset if the failure is not the server's refusal, as when the network is down. */
  readonly reason: ReasonName | undefined;

  constructor(
    message: string,
    readonly code: Code,
    /** The server's refusal, whole. */
    readonly detail?: ErrorDetail,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.reason = detail?.reason ? (Reason[detail.reason] as ReasonName) : undefined;
  }

  static from(error: unknown): ScoresheetError {
    if (error instanceof ScoresheetError) return error;
    const failure = ConnectError.from(error);
    const [detail] = failure.findDetails(ErrorSchema);
    // Connect has no code for a fetch that fails or a stream that is cut short.
    const code = !detail && failure.code === Code.Unknown ? Code.Unavailable : failure.code;
    return new ScoresheetError(failure.rawMessage, code, detail, { cause: error });
  }

  /** For a refusal that comes in a reply, in place of a result. */
  static refusal(detail: ErrorDetail): ScoresheetError {
    return new ScoresheetError(detail.message, detail.code, detail);
  }

  /** The same request may succeed later: the server was down, slow or overloaded. */
  get transient(): boolean {
    const away = this.code === Code.Unavailable || this.code === Code.DeadlineExceeded;
    return away || this.reason === "OVERLOADED";
  }
}

/** A message field that a successful reply always has. */
export function present<T>(field: T | undefined): T {
  if (field !== undefined) return field;
  throw new ScoresheetError("the server's reply is incomplete", Code.Internal);
}
