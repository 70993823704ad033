package outcrop

import (
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "outcrop/outcropv1"
)

// A Date is a day, as YYYY-MM-DD. A [time.Time] is a moment.
type Date string

// A Place is in degrees north and east.
type Place struct{ Latitude, Longitude float64 }

// Plain is what a metadata field can hold.
type Plain interface {
	string | int | int32 | int64 | float64 | bool | Date | time.Time | Place
}

// Value makes the message of a metadata value.
func Value[T Plain](plain T) *pb.Value {
	value, _ := toValue(plain) // it knows every type of Plain
	return value
}

func toValue(plain any) (*pb.Value, error) {
	switch plain := plain.(type) {
	case nil:
		return &pb.Value{}, nil
	case *pb.Value:
		return plain, nil
	case string:
		return &pb.Value{Kind: &pb.Value_Text{Text: plain}}, nil
	case int:
		return toValue(int64(plain))
	case int32:
		return toValue(int64(plain))
	case int64:
		return &pb.Value{Kind: &pb.Value_Integer{Integer: plain}}, nil
	case float64:
		return &pb.Value{Kind: &pb.Value_Number{Number: plain}}, nil
	case bool:
		return &pb.Value{Kind: &pb.Value_Flag{Flag: plain}}, nil
	case Date:
		return &pb.Value{Kind: &pb.Value_Date{Date: string(plain)}}, nil
	case time.Time:
		return &pb.Value{Kind: &pb.Value_Time{Time: timestamppb.New(plain)}}, nil
	case Place:
		return &pb.Value{Kind: &pb.Value_Location{Location: plain.message()}}, nil
	}
	return nil, errorf(codes.InvalidArgument, "A %T is no metadata value. Use one of the types of outcrop.Plain.", plain)
}

func (p Place) message() *pb.Location {
	return &pb.Location{Latitude: p.Latitude, Longitude: p.Longitude}
}
