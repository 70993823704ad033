import { create } from "@bufbuild/protobuf";

import { type Condition, ConditionSchema } from "./gen/outcrop/v1/resources_pb.js";
import { type Place, type Plain, toValue } from "./values.js";

/** The field equals one of the values. */
export function is(field: string, ...values: Plain[]): Condition {
  return create(ConditionSchema, { field, test: { case: "anyOf", value: { values: values.map(toValue) } } });
}

/** The number, date or time lies in a range that includes its ends. Null leaves an end open. */
export function between(field: string, min: Plain | null, max: Plain | null): Condition {
  return create(ConditionSchema, { field, test: { case: "range", value: { min: toValue(min), max: toValue(max) } } });
}

export function near(field: string, centre: Place, kilometres: number): Condition {
  return create(ConditionSchema, { field, test: { case: "radius", value: { centre, kilometres } } });
}

export function inBox(field: string, southWest: Place, northEast: Place): Condition {
  return create(ConditionSchema, { field, test: { case: "mapBox", value: { southWest, northEast } } });
}

/** Keeps what fails the condition, documents without the field included. */
export function not(condition: Condition): Condition {
  return { ...condition, negate: !condition.negate };
}
