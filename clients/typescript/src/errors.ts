import { type ServiceError, status } from "@grpc/grpc-js";

/** Why a file cannot be read, or `overloaded` for a call that was refused before it began. */
export type Cause = "empty" | "unsupported" | "damaged" | "encrypted" | "over_limit" | "overloaded";

/** A call that failed. `code` names its gRPC status. */
export class OutcropError extends Error {
  override readonly name = this.constructor.name;

  constructor(
    readonly code: keyof typeof status,
    message: string,
    override readonly cause?: Cause,
  ) {
    super(message);
  }
}

/** The request is wrong. For a file that cannot be read, `cause` says why. */
export class InvalidArgumentError extends OutcropError {}
/** It does not exist, or the reader may not see it. */
export class NotFoundError extends OutcropError {}
export class AlreadyExistsError extends OutcropError {}
export class FailedPreconditionError extends OutcropError {}
/** `ifRevision` did not hold. */
export class SupersededError extends OutcropError {}
export class UnauthenticatedError extends OutcropError {}
export class PermissionDeniedError extends OutcropError {}
export class ResourceExhaustedError extends OutcropError {}
export class UnavailableError extends OutcropError {}
export class DeadlineExceededError extends OutcropError {}

const CLASSES: Partial<Record<OutcropError["code"], typeof OutcropError>> = {
  INVALID_ARGUMENT: InvalidArgumentError,
  NOT_FOUND: NotFoundError,
  ALREADY_EXISTS: AlreadyExistsError,
  FAILED_PRECONDITION: FailedPreconditionError,
  ABORTED: SupersededError,
  UNAUTHENTICATED: UnauthenticatedError,
  PERMISSION_DENIED: PermissionDeniedError,
  RESOURCE_EXHAUSTED: ResourceExhaustedError,
  UNAVAILABLE: UnavailableError,
  DEADLINE_EXCEEDED: DeadlineExceededError,
};

export function errorOf(code: OutcropError["code"], message: string, cause?: Cause): OutcropError {
  return new (CLASSES[code] ?? OutcropError)(code, message, cause);
}

export function translated(error: ServiceError): OutcropError {
  // Outcrop explains each failure of its own, with "-" where it has no cause. gRPC's own limits do not.
  const tooManyCalls = error.code === status.RESOURCE_EXHAUSTED && !error.details.includes("larger than max");
  const cause = error.metadata.get("outcrop-cause")[0] ?? (tooManyCalls ? "overloaded" : "-");
  const code = status[error.code] as OutcropError["code"];
  return errorOf(code, error.details, cause === "-" ? undefined : (cause as Cause));
}
