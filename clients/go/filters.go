package outcrop

import pb "outcrop/outcropv1"

// A Filter keeps the figures that meet all of its conditions.
type Filter = []*pb.Condition

// Is holds where the field equals one of the values.
func Is[T Plain](field string, values ...T) *pb.Condition {
	test := &pb.AnyOf{}
	for _, value := range values {
		test.Values = append(test.Values, Value(value))
	}
	return &pb.Condition{Field: field, Test: &pb.Condition_AnyOf{AnyOf: test}}
}

// Between holds where the number, date or time lies in a range that includes its ends.
func Between[T Plain](field string, least, most T) *pb.Condition {
	return inRange(field, Value(least), Value(most))
}

// AtLeast is Between without an upper end.
func AtLeast[T Plain](field string, least T) *pb.Condition {
	return inRange(field, Value(least), nil)
}

// AtMost is Between without a lower end.
func AtMost[T Plain](field string, most T) *pb.Condition {
	return inRange(field, nil, Value(most))
}

func inRange(field string, least, most *pb.Value) *pb.Condition {
	return &pb.Condition{Field: field, Test: &pb.Condition_Range{Range: &pb.Range{Min: least, Max: most}}}
}

// Near holds where the place lies in a circle.
func Near(field string, centre Place, kilometres float64) *pb.Condition {
	test := &pb.Radius{Centre: centre.message(), Kilometres: kilometres}
	return &pb.Condition{Field: field, Test: &pb.Condition_Radius{Radius: test}}
}

// InBox holds where the place lies in a box.
func InBox(field string, southWest, northEast Place) *pb.Condition {
	test := &pb.MapBox{SouthWest: southWest.message(), NorthEast: northEast.message()}
	return &pb.Condition{Field: field, Test: &pb.Condition_MapBox{MapBox: test}}
}

// Not holds where the condition fails, documents without the field included.
func Not(condition *pb.Condition) *pb.Condition {
	return &pb.Condition{Field: condition.Field, Test: condition.Test, Negate: !condition.Negate}
}
