package outcrop.client;

import io.grpc.Metadata;
import io.grpc.Status;
import java.util.Objects;
import java.util.Optional;

/** A call that failed. */
@SuppressWarnings("serial")
public class OutcropException extends RuntimeException {
  private static final Metadata.Key<String> CAUSE = Metadata.Key.of("outcrop-cause", Metadata.ASCII_STRING_MARSHALLER);

  private final Status.Code code;
  private final String cause;

  private OutcropException(Status status, String cause) {
    super(Objects.requireNonNullElse(status.getDescription(), status.getCode().name()), status.getCause());
    this.code = status.getCode();
    this.cause = cause;
  }

  /** Its gRPC status. */
  public Status.Code code() {
    return code;
  }

  /**
   * Why a file cannot be read: empty, unsupported, damaged, encrypted or over_limit. Or overloaded, for a call that was
   * refused before it began.
   */
  public Optional<String> cause() {
    return Optional.ofNullable(cause);
  }

  /** Translates what a generated stub threw. */
  public static OutcropException of(Throwable failure) {
    Status status = Status.fromThrowable(failure);
    Metadata trailers = Status.trailersFromThrowable(failure);
    String cause = trailers == null ? null : trailers.get(CAUSE);
    // Outcrop explains each failure of its own, with "-" where it has no cause. gRPC's own limits do not.
    boolean tooLarge = String.valueOf(status.getDescription()).contains("larger than max");
    if (cause == null && status.getCode() == Status.Code.RESOURCE_EXHAUSTED && !tooLarge) {
      cause = "overloaded";
    }
    return of(status, "-".equals(cause) ? null : cause);
  }

  static OutcropException invalid(String message) {
    return of(Status.INVALID_ARGUMENT.withDescription(message), null);
  }

  /** Leaves the thread marked as interrupted. */
  static OutcropException interrupted(InterruptedException interruption) {
    Thread.currentThread().interrupt();
    return of(Status.CANCELLED.withDescription("The thread was interrupted.").withCause(interruption), null);
  }

  static OutcropException of(Status status, String cause) {
    return switch (status.getCode()) {
      case INVALID_ARGUMENT -> new InvalidArgument(status, cause);
      case NOT_FOUND -> new NotFound(status, cause);
      case ALREADY_EXISTS -> new AlreadyExists(status, cause);
      case FAILED_PRECONDITION -> new FailedPrecondition(status, cause);
      case ABORTED -> new Superseded(status, cause);
      case UNAUTHENTICATED -> new Unauthenticated(status, cause);
      case PERMISSION_DENIED -> new PermissionDenied(status, cause);
      case RESOURCE_EXHAUSTED -> new ResourceExhausted(status, cause);
      case UNAVAILABLE -> new Unavailable(status, cause);
      case DEADLINE_EXCEEDED -> new DeadlineExceeded(status, cause);
      default -> new OutcropException(status, cause);
    };
  }

  /** The request is wrong. For a file that cannot be read, {@link #cause} says why. */
  public static final class InvalidArgument extends OutcropException {
    private InvalidArgument(Status status, String cause) {
      super(status, cause);
    }
  }

  /** It does not exist, or the reader may not see it. */
  public static final class NotFound extends OutcropException {
    private NotFound(Status status, String cause) {
      super(status, cause);
    }
  }

  /** What the request would create exists, with other settings. */
  public static final class AlreadyExists extends OutcropException {
    private AlreadyExists(Status status, String cause) {
      super(status, cause);
    }
  }

  /** The archive or the installation must change first. */
  public static final class FailedPrecondition extends OutcropException {
    private FailedPrecondition(Status status, String cause) {
      super(status, cause);
    }
  }

  /** {@link Write#ifRevision} did not hold. */
  public static final class Superseded extends OutcropException {
    private Superseded(Status status, String cause) {
      super(status, cause);
    }
  }

  /** The call carries no valid key. */
  public static final class Unauthenticated extends OutcropException {
    private Unauthenticated(Status status, String cause) {
      super(status, cause);
    }
  }

  /** The key does not allow the call. */
  public static final class PermissionDenied extends OutcropException {
    private PermissionDenied(Status status, String cause) {
      super(status, cause);
    }
  }

  /** The service is overloaded, or its store is full. */
  public static final class ResourceExhausted extends OutcropException {
    private ResourceExhausted(Status status, String cause) {
      super(status, cause);
    }
  }

  /** A service cannot be reached. */
  public static final class Unavailable extends OutcropException {
    private Unavailable(Status status, String cause) {
      super(status, cause);
    }
  }

  /** The time of {@link Client#withDeadlineAfter} ran out. */
  public static final class DeadlineExceeded extends OutcropException {
    private DeadlineExceeded(Status status, String cause) {
      super(status, cause);
    }
  }
}
