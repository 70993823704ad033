package outcrop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// A Cause says why a file cannot be read, or that a call was refused before it began.
type Cause string

const (
	CauseEmpty       Cause = "empty"
	CauseUnsupported Cause = "unsupported"
	CauseDamaged     Cause = "damaged"
	CauseEncrypted   Cause = "encrypted"
	CauseOverLimit   Cause = "over_limit"
	CauseOverloaded  Cause = "overloaded"
)

// An Error is a call that failed.
type Error struct {
	Code    codes.Code
	Cause   Cause // empty for most
	Message string
}

// With [errors.Is], these match every Error of their code.
var (
	ErrInvalidArgument    error = &Error{Code: codes.InvalidArgument}
	ErrNotFound           error = &Error{Code: codes.NotFound} // or the reader may not see it
	ErrAlreadyExists      error = &Error{Code: codes.AlreadyExists}
	ErrFailedPrecondition error = &Error{Code: codes.FailedPrecondition}
	ErrSuperseded         error = &Error{Code: codes.Aborted} // IfRevision did not hold
	ErrUnauthenticated    error = &Error{Code: codes.Unauthenticated}
	ErrPermissionDenied   error = &Error{Code: codes.PermissionDenied}
	ErrResourceExhausted  error = &Error{Code: codes.ResourceExhausted}
	ErrUnavailable        error = &Error{Code: codes.Unavailable}
)

func (e *Error) Error() string {
	return "outcrop: " + cmp.Or(e.Message, e.Code.String())
}

// Is matches the Err variables, [context.Canceled] and [context.DeadlineExceeded].
func (e *Error) Is(target error) bool {
	switch target {
	case context.Canceled:
		return e.Code == codes.Canceled
	case context.DeadlineExceeded:
		return e.Code == codes.DeadlineExceeded
	}
	other, ok := target.(*Error)
	return ok && *other == Error{Code: e.Code}
}

// GRPCStatus lets [status.Code] read the error.
func (e *Error) GRPCStatus() *status.Status {
	return status.New(e.Code, e.Message)
}

func errorf(code codes.Code, format string, arguments ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, arguments...)}
}

// translate passes on what is no gRPC status: nil and io.EOF.
func translate(err error, trailer metadata.MD) error {
	found, ok := status.FromError(err)
	if err == nil || !ok {
		return err
	}
	translated := &Error{Code: found.Code(), Message: found.Message()}
	// Outcrop explains each failure of its own, with "-" where it has no cause. gRPC's own limits do not.
	switch causes := trailer.Get("outcrop-cause"); {
	case len(causes) == 0 && found.Code() == codes.ResourceExhausted && !strings.Contains(found.Message(), "larger than max"):
		translated.Cause = CauseOverloaded
	case len(causes) > 0 && causes[0] != "-":
		translated.Cause = Cause(causes[0])
	}
	return translated
}
