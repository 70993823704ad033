export * from "./client.js";
export type { CallOptions, ConnectOptions } from "./connection.js";
export {
  AlreadyExistsError,
  type Cause,
  DeadlineExceededError,
  FailedPreconditionError,
  InvalidArgumentError,
  NotFoundError,
  OutcropError,
  PermissionDeniedError,
  ResourceExhaustedError,
  SupersededError,
  UnauthenticatedError,
  UnavailableError,
} from "./errors.js";
export type { FileInput } from "./files.js";
export * from "./filters.js";
export { type Change, type Document, DocumentState, FailureCause } from "./gen/outcrop/v1/documents_pb.js";
export type { Condition, Figure, Prediction } from "./gen/outcrop/v1/resources_pb.js";
export type { Hit } from "./gen/outcrop/v1/search_pb.js";
export * from "./values.js";
