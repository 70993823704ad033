package outcrop

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// Invoke makes a call with one request and one reply, again where that is safe. The generated stubs use it.
func (c *Client) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	ctx, request = c.withHeaders(ctx), c.withCollection(request)
	return c.retry(ctx, method, func() error {
		var trailer metadata.MD
		err := c.conn.Invoke(ctx, method, request, reply, append(slices.Clip(options), grpc.Trailer(&trailer))...)
		return translate(err, trailer)
	})
}

// NewStream starts a streaming call, which is not repeated. The generated stubs use it.
func (c *Client) NewStream(
	ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	inner, err := c.conn.NewStream(c.withHeaders(ctx), desc, method, options...)
	if err != nil {
		return nil, translate(err, nil)
	}
	return stream{inner, c}, nil
}

type stream struct {
	grpc.ClientStream
	client *Client
}

func (s stream) SendMsg(request any) error {
	return translate(s.ClientStream.SendMsg(s.client.withCollection(request)), nil)
}

func (s stream) RecvMsg(reply any) error {
	if err := s.ClientStream.RecvMsg(reply); err != nil {
		return translate(err, s.Trailer())
	}
	return nil
}

func (c *Client) withHeaders(ctx context.Context) context.Context {
	headers, _ := metadata.FromOutgoingContext(ctx)
	headers = headers.Copy()
	if c.key != "" {
		headers.Set("authorization", "Bearer "+c.key)
	}
	if c.groups != "" {
		headers.Set("outcrop-reader-groups", c.groups)
	}
	return metadata.NewOutgoingContext(ctx, headers)
}

func (c *Client) withCollection(request any) any {
	message, ok := request.(proto.Message)
	if !ok {
		return request
	}
	field := message.ProtoReflect().Descriptor().Fields().ByName("collection")
	if field == nil || message.ProtoReflect().Has(field) {
		return request
	}
	message = shallowCopy(message)
	message.ProtoReflect().Set(field, protoreflect.ValueOfString(c.collection))
	return message
}

// shallowCopy leaves the caller's request as it was, without copying an image in it.
func shallowCopy[M proto.Message](message M) M {
	copied := message.ProtoReflect().New()
	for field, value := range message.ProtoReflect().Range {
		copied.Set(field, value)
	}
	return copied.Interface().(M)
}

func (c *Client) retry(ctx context.Context, method string, call func() error) error {
	longest := 100 * time.Millisecond
	for attempt := 1; ; attempt++ {
		err := call()
		if attempt >= c.attempts || !repeatable(method, err) {
			return err
		}
		select {
		case <-time.After(longest/2 + rand.N(longest/2)):
			longest = min(2*longest, 5*time.Second)
		case <-ctx.Done():
			return errorf(status.FromContextError(ctx.Err()).Code(), "%v, after: %v", ctx.Err(), err)
		}
	}
}

func repeatable(method string, err error) bool {
	var failure *Error
	if !errors.As(err, &failure) {
		return false
	}
	if failure.Code == codes.Unavailable {
		return idempotent(method)
	}
	return failure.Code == codes.ResourceExhausted && failure.Cause == CauseOverloaded
}

// idempotent looks up a method, "/package.Service/Method", in the protos.
func idempotent(method string) bool {
	name := strings.ReplaceAll(strings.TrimPrefix(method, "/"), "/", ".")
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))
	if err != nil {
		return false
	}
	options, _ := found.Options().(*descriptorpb.MethodOptions)
	return options.GetIdempotencyLevel() != descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN
}
