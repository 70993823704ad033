import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";

import { errorOf } from "./errors.js";
import { type Value, ValueSchema } from "./gen/outcrop/v1/resources_pb.js";

/** In degrees north and east. */
export interface Place {
  latitude: number;
  longitude: number;
}

/** What a metadata field can hold. A `Date` is a moment, and `{ date: "2019-03-01" }` is a day. */
export type Plain = string | number | bigint | boolean | Date | { date: string } | Place;

/** Null gives a message with nothing in it. */
export function toValue(plain: Plain | null): Value {
  const value = (kind: MessageInitShape<typeof ValueSchema>["kind"]) => create(ValueSchema, { kind });
  if (plain === null) return create(ValueSchema);
  if (typeof plain === "string") return value({ case: "text", value: plain });
  if (typeof plain === "boolean") return value({ case: "flag", value: plain });
  if (typeof plain === "bigint") return value({ case: "integer", value: plain });
  if (typeof plain === "number") {
    return Number.isSafeInteger(plain) ? toValue(BigInt(plain)) : value({ case: "number", value: plain });
  }
  if (plain instanceof Date) return value({ case: "time", value: timestampFromDate(plain) });
  if (typeof plain === "object" && "date" in plain) return value({ case: "date", value: plain.date });
  if (typeof plain === "object" && "latitude" in plain) return value({ case: "location", value: plain });
  throw errorOf("INVALID_ARGUMENT", `${JSON.stringify(plain)} is no metadata value.`);
}

/** An integer comes back as a number, unless it is too large for one. */
export function fromValue(value: Value | undefined): Plain | null {
  if (!value) return null;
  const { kind } = value;
  switch (kind.case) {
    case undefined:
      return null;
    case "integer":
      return Number.isSafeInteger(Number(kind.value)) ? Number(kind.value) : kind.value;
    case "date":
      return { date: kind.value };
    case "time":
      return timestampDate(kind.value);
    case "location":
      return { latitude: kind.value.latitude, longitude: kind.value.longitude };
    default:
      return kind.value;
  }
}
